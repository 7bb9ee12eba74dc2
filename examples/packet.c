/* Parses a sensor's packet: two magic bytes, a type, a payload length, the payload, and a checksum.
 * One bounds check is off by one, and only a packet that passes all the other checks gets to it. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum packet_type { PACKET_PING = 1, PACKET_READING = 2, PACKET_NAME = 3 };

enum parse_result { PARSE_OK, PARSE_TRUNCATED, PARSE_BAD_MAGIC, PARSE_BAD_CHECKSUM, PARSE_BAD_PAYLOAD };

#define HEADER_SIZE 4

struct packet {
    enum packet_type type;
    char name[8];
    uint16_t reading;
};

static uint8_t checksum(const uint8_t *bytes, size_t length)
{
    uint8_t sum = 0;
    for (size_t i = 0; i < length; i++)
        sum = (uint8_t)(sum * 31 + bytes[i]);
    return sum;
}

enum parse_result parse_packet(const uint8_t *data, size_t size, struct packet *out)
{
    if (size < HEADER_SIZE + 1)
        return PARSE_TRUNCATED;
    if (data[0] != 0xC4 || data[1] != 0x5C)
        return PARSE_BAD_MAGIC;

    const uint8_t *payload = data + HEADER_SIZE;
    size_t length = data[3];
    if (size < HEADER_SIZE + length + 1)
        return PARSE_TRUNCATED;
    if (payload[length] != checksum(data, HEADER_SIZE + length))
        return PARSE_BAD_CHECKSUM;

    switch (data[2]) {
    case PACKET_PING:
        break;
    case PACKET_READING:
        if (length != 2)
            return PARSE_BAD_PAYLOAD;
        out->reading = (uint16_t)(payload[0] << 8 | payload[1]);
        break;
    case PACKET_NAME:
        if (length > sizeof out->name)
            return PARSE_BAD_PAYLOAD;
        memcpy(out->name, payload, length);
        out->name[length] = '\0';
        break;
    default:
        return PARSE_BAD_PAYLOAD;
    }
    out->type = (enum packet_type)data[2];
    return PARSE_OK;
}

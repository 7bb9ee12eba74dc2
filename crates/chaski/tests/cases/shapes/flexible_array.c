// expect: all covered
struct message { unsigned short length; unsigned char body[]; };

int ends_in_marker(const struct message *message)
{
    if (message->length < 5)
        return -1;
    return message->body[message->length - 1] == 0x7e ? 1 : 0;
}

/* As for clang's sanitizers, a struct's last array may be used up to the end of the object. */
struct packet { int length; char bytes[3]; };

int main(int argc, char **argv)
{
    struct packet packet;
    packet.bytes[2 + argc] = 5;
    return packet.bytes[2 + argc];
}

struct packet { int length; char bytes[3]; };

int main(int argc, char **argv)
{
    struct packet packet;
    packet.bytes[3 + argc] = 5; // fault: out-of-bounds
}

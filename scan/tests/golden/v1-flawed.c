/* Each function lacks one of the fixes in v1.vgf. Together they have every sort of statement. */
int net_parse_name(struct packet *packet, char *name)
{
    int used = 0;
    while (packet->cursor < packet->end) {
        unsigned label = *packet->cursor++;
        if (label == 0)
            break;
        memcpy(name + used, packet->cursor, label);
        used += label;
        packet->cursor += label;
        name[used++] = '.';
    }
    net_log("name has %d bytes", used);
    return used;
}

static int net_read_option(struct packet *packet, struct lease *lease)
{
    int kind = net_next_byte(packet);
    switch (kind) {
    case OPTION_ROUTER:
        for (int at = 0; at <= lease->router_count; at++)
            lease->routers[at] = net_next_word(packet);
        break;
#ifdef NET_WITH_TIME
    case OPTION_TIME:
        do {
            lease->seconds = net_next_word(packet) >> 1;
        } while (0);
        break;
#endif
    default:
        goto unknown;
    }
    return kind;
unknown:
    return -1;
}

void net_copy_frame(struct frame *frame, const char *payload, int wire_size, int kept_size)
{
    frame->bytes = net_allocate(kept_size);
    if (!frame->bytes)
        frame->flags |= FRAME_DROPPED;
    else
        memcpy(frame->bytes, payload, wire_size);
    frame->stamp = net_clock(frame->device);
}

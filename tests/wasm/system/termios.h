/* libuv's header has a member of this type. */
struct termios {
    int unused;
};

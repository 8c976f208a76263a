/* libuv's header includes this, and WASI has none. */

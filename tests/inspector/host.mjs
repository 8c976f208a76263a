// The command line of host.c, which makes its own store.
export const host = () => [`${process.env.PREFAB_BUILD ?? "build"}/tests/inspector/host`];

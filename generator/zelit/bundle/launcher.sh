#!/bin/sh
# The zelit command of a bundle. It checks that the host can run the bundle's binaries.
needed=@GLIBC@

refuse() {
    printf 'zelit: error: %s\n' "$*" >&2
    exit 2
}

self=$0
[ -L "$self" ] && self=$(readlink -f -- "$self")
case $self in /*) ;; *) self=$PWD/$self ;; esac
bin=$(cd -P -- "${self%/*}" && pwd) || exit 2

case $bin in *[:,\;]*)
    refuse "a bundle can't run from ${bin%/*/*}, for no library search path can hold : , or ;" ;;
esac
for part in @PARTS@; do
    [ -d "$bin/../../$part" ] || refuse "the bundle in ${bin%/*/*} lacks $part: unpack it again"
done

found=$(getconf GNU_LIBC_VERSION 2>/dev/null) ||
    found=$("$bin/python" -ISc 'import os; print(os.confstr("CS_GNU_LIBC_VERSION"))' 2>/dev/null)
case $found in "glibc 2."*) ;; *)
    refuse "this bundle needs x86-64 Linux with glibc $needed or newer, and this host has no" \
        "glibc that runs its Python" ;;
esac
minor=${found#glibc 2.}
[ "${minor%%.*}" -ge "${needed#2.}" ] ||
    refuse "this bundle needs glibc $needed or newer, and this host has $found. Make the bundle" \
        "on a host as old as this one, or run it in a newer container."

[ "$1" = @SURVEY@ ] && shift && exec "$bin/python" -I -m zelit.stacks.resident "$@"
exec "$bin/zelit-bundle" "$@"

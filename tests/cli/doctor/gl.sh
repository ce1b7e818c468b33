#!/bin/sh
# doctor --gl and --image: the fake driver paints, and Mesa's software renderer draws.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
with_fake_cuda
with_modules cuda egl png
mesa=/usr/share/glvnd/egl_vendor.d/50_mesa.json
[ -f $mesa ] || skip "Mesa's EGL is not installed"
export __EGL_VENDOR_LIBRARY_FILENAMES=$mesa XDG_CACHE_HOME="$work/cache"
egl_shim=LD_PRELOAD=$top_builddir/tests/fake/egl_shim.so
# Later than any build's architectures, so that each has PTX for it.
export FAKE_CUDA_CAPABILITY=153 FAKE_CUDA_KERNEL=paint

test_the_picture_is_checked_and_saved() {
    examines 0 "$egl_shim" doctor --image right.png
    step fine 'gl context' OpenGL
    step fine 'gl picture' 'all 60000 pixels' '#fff000ff and #0030ffff for compute capability 15.3'

    examines 1 "$egl_shim" FAKE_CUDA_FAULT=wrong-last doctor --image wrong.png
    step broken 'gl picture' '1 of 60000 pixels is wrong, the first at x 299, y 199'

    # A decoder of the test's own, since a picture that was saved upside down would still be a PNG
    # file.
    numpy <<'END'
import struct, zlib

def paeth(a, b, c):
    return min((a, b, c), key=lambda near: abs(a + b - c - near))

def read(name):
    data, at, chunks = open(name, 'rb').read(), 8, {}
    while at < len(data):
        size, kind = struct.unpack_from('>I4s', data, at)
        chunks[kind] = chunks.get(kind, b'') + data[at + 8:at + 8 + size]
        at += size + 12
    assert chunks[b'IHDR'] == struct.pack('>II5B', 300, 200, 8, 6, 0, 0, 0)
    lines = np.frombuffer(zlib.decompress(chunks[b'IDAT']), np.uint8).reshape(200, 1201)
    rows = [[0] * 1204]
    for kind, *line in lines.tolist():
        row, up = [0] * 4, rows[-1]
        for i, byte in enumerate(line):
            a, b = row[i], up[i + 4]
            row.append((byte + (paeth(a, b, up[i]) if kind == 4 else (0, a, b, (a + b) // 2)[kind])) % 256)
        rows.append(row)
    return np.array(rows)[1:, 4:].reshape(200, 300, 4)

y, x = np.mgrid[:200, :300]
due = np.array([[255, 0xf0, 0, 255], [0, 0x30, 255, 255]])[(x // 32 + y // 32) % 2]
assert (read('right.png') == due).all()
assert np.argwhere(read('wrong.png') != due).tolist() == [[199, 299, 0]]
END
}

test_a_kernel_that_skips_or_crashes_breaks_the_picture() {
    examines 1 "$egl_shim" FAKE_CUDA_FAULT=skip doctor --gl
    step broken 'gl picture' 'as it was before the kernel'
    examines 1 "$egl_shim" FAKE_CUDA_FAULT=crash doctor --gl
    step broken 'gl picture' crashed
}

test_without_sharing_no_image_is_written() {
    examines 1 "$egl_shim" FAKE_CUDA_KERNEL= FAKE_CUDA_FAULT=no-sharing doctor --image none.png
    step broken 'gl picture' "does not accept OpenGL's buffer"
    says err 'none.png is not written'
    [ ! -e none.png ] || fail 'there is an image of nothing'
}

test_each_card_draws_through_its_own_egl_device() {
    # Only card 1 has one.
    examines 3 "$egl_shim" FAKE_CUDA_DEVICES=2 SHIM_EGL_CARD=1 doctor --gl
    holds 'map(select(.part == "gl") | [.index, .step, .state]) ==
        [[0, "context", "absent"], [1, "context", "fine"], [1, "picture", "fine"]]'
    holds '.[-2].text | contains("not working: --gl.")'
    step absent 'gl context' "NVIDIA's EGL driver does not load"
}

test_a_missing_egl_device_is_explained() {
    # Any library will do as NVIDIA's. The shim is one that is loaded only if it is preloaded.
    ln -s "${egl_shim#*=}" libEGL_nvidia.so.0
    examines 3 LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$work" doctor --gl
    step absent 'gl context' 'EGL does not use it' 10_nvidia.json
    examines 1 "$egl_shim" SHIM_EGL_CARD=1 LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$work" doctor --gl
    step broken 'gl context' 'is loaded, but this card is not among'
}

test_without_a_card_there_is_no_picture() {
    examines 3 CUDA_VISIBLE_DEVICES= doctor --gl
    step absent 'gl picture' 'no card'
}

test_a_bad_place_for_the_image_is_refused() {
    cp "$top_srcdir/tests/data/sample.jsonl" report
    exits 2 doctor --image report
    says err 'result'
    exits 2 doctor --image none/picture.png
    exits 2 doctor --image .
    exits 2 doctor --image -
}

test_missing_modules_are_named() {
    with_modules cuda
    examines 3 doctor --gl
    step absent 'gl module' --with-egl
    exits 2 doctor --image picture.png
    says err --with-png
}

run_cases "$@"

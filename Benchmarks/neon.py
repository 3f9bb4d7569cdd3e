"""Cycles a pixel of our NEON loops and of pixman's, by llvm-mca. It is a model: no arm64 CPU runs them."""

import re
import subprocess
import tempfile
from pathlib import Path

from kiosk import TOP

LOOPS = {
    "over": {"ours": "kn_neon_over", "pixman": "pixman_composite_over_8888_8888_asm_neon"},
    "mask": {"ours": "kn_neon_masked", "pixman": "pixman_composite_over_n_8_8888_asm_neon"},
}
PASSES = 1000


def output_of(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


def fetch_pixman(folder):
    """Debian's arm64 build, with package lists of its own so that this machine's are left alone."""
    (folder / "lists/partial").mkdir(parents=True)
    settings = ["APT::Architecture=arm64", "APT::Architectures=arm64", "Dir::State::Status=/dev/null"]
    settings += [f"Dir::State::Lists={folder}/lists", f"Dir::Cache={folder}"]
    apt = ["apt-get", "-qq", *("-o" + setting for setting in settings)]
    output_of(*apt, "update")
    output_of(*apt, "download", "libpixman-1-dev", cwd=folder)
    output_of("dpkg-deb", "-x", next(folder.glob("*.deb")), folder)
    return folder / "usr/lib/aarch64-linux-gnu/libpixman-1.a"


def compile_ours(folder):
    source = TOP / "Sources/CBlit"
    flags = ["--target=aarch64-linux-gnu", "-O2", "-ffreestanding", "-I", source / "include"]
    output_of("clang", *flags, "-c", source / "neon.c", "-o", folder / "neon.o")
    return folder / "neon.o"


def pixels_stored(instruction):
    stores = {r"st4\s.*\.8b": 8, r"stp\s+q": 8, r"stu?r\s+q": 4}
    return sum(count for pattern, count in stores.items() if re.match(pattern, instruction))


def inner_loop(file, function):
    """The shortest loop that stores whole vectors, less its branches and what they may skip, which favours pixman."""
    listing = output_of("llvm-objdump", "-d", "--no-show-raw-insn", "--disassemble-symbols=" + function, file)
    code = {int(address, 16): text for address, text in re.findall(r"^ +(\w+):\s+(.*)$", listing, re.MULTILINE)}
    jumps = {address: re.match(r"b(?:\.\w+)?\s+(0x\w+)", text) for address, text in code.items()}
    jumps = {address: int(match[1], 16) for address, match in jumps.items() if match}
    loops = [range(target, address, 4) for address, target in jumps.items() if target < address]
    loop = min((loop for loop in loops if any(pixels_stored(code[address]) for address in loop)), key=len)
    skipped = {inside for address in loop if address in jumps for inside in range(address, jumps[address], 4)}
    return [code[address] for address in loop if address not in skipped]


def cycles_a_pixel(loop, cpu):
    pixels = sum(map(pixels_stored, loop))
    report = output_of("llvm-mca", "-mtriple=aarch64", "-mcpu=" + cpu, f"-iterations={PASSES}", input="\n".join(loop))
    return int(re.search(r"Total Cycles: +(\d+)", report)[1]) / PASSES / pixels


def measure():
    with tempfile.TemporaryDirectory() as folder:
        files = {"ours": compile_ours(Path(folder)), "pixman": fetch_pixman(Path(folder))}
        return {
            f"neon.{kind}.{cpu}.{side}": cycles_a_pixel(inner_loop(files[side], function), "cortex-" + cpu)
            for kind, functions in LOOPS.items()
            for side, function in functions.items()
            for cpu in ("a53", "a72")
        }

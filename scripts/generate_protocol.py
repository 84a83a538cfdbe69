# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["grpcio-tools==1.71.0"]
# ///
"""Write tourney.v1 from proto/: `uv run scripts/generate_protocol.py [--check]`.

Generated code refuses a protobuf older than its generator, so the pin above sets the floor in pyproject.toml.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "referee" / "tourney" / "v1"


def generate() -> dict[str, bytes]:
    protos = sorted(path.relative_to(ROOT / "proto").as_posix() for path in ROOT.glob("proto/**/*.proto"))
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I."]
    with tempfile.TemporaryDirectory() as out:
        for arguments in (
            [f"--python_out={out}", f"--pyi_out={out}", *protos],
            [f"--grpc_python_out={out}", "tourney/v1/session.proto"],
        ):
            subprocess.run([*protoc, *arguments], cwd=ROOT / "proto", check=True)
        return {path.name: path.read_bytes() for path in Path(out, "tourney", "v1").iterdir()}


def main() -> None:
    fresh = generate()
    present = {path.name: path.read_bytes() for path in PACKAGE.glob("*_pb2*")}
    stale = sorted(name for name in fresh | present if fresh.get(name) != present.get(name))
    if stale and "--check" in sys.argv:
        sys.exit(f"Stale generated code: {', '.join(stale)}. Run: uv run scripts/generate_protocol.py")
    for name in stale:
        if name in fresh:
            (PACKAGE / name).write_bytes(fresh[name])
        else:
            (PACKAGE / name).unlink()


if __name__ == "__main__":
    main()

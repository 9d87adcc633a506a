"""Starts llama-server on loopback with a small model, and runs the opt-in test against it.

The first run takes llama.cpp from conda-forge with micromamba (about 1 GB), unless --llama names
a folder that has it, and the model from Hugging Face (270 MB).
"""

import argparse
import os
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
HOME = PROJECT / "target" / "local-model"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def install_llama() -> Path:
    folder = HOME / "llama"
    if not (folder / "bin" / "llama-server").exists():
        run("micromamba", "create", "-y", "-p", folder, "-c", "conda-forge", "llama.cpp=*=cpu*")
    return folder / "bin"


def prepare_model(llama: Path) -> Path:
    model, full, python = HOME / "q8.gguf", HOME / "f16.gguf", HOME / "python" / "bin" / "python"
    if not model.exists():
        run(sys.executable, "-m", "venv", HOME / "python")
        run(python, "-m", "pip", "install", "gguf==0.19.0", "huggingface_hub==2.8.0")
        run(python, PROJECT / "scripts" / "smollm_to_gguf.py", MODEL, full)
        run(llama / "llama-quantize", full, HOME / "partial.gguf", "Q8_0")
        (HOME / "partial.gguf").rename(model)
    return model


def wait_until_healthy(server: subprocess.Popen[bytes], address: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(240):
        if server.poll() is not None:
            break
        try:
            direct.open(f"{address}/health", timeout=2).close()
            return
        except OSError:
            time.sleep(0.5)
    sys.exit(f"llama-server did not start; see {HOME / 'server.log'}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama", type=Path, help="a folder with llama-server and llama-quantize")
    HOME.mkdir(parents=True, exist_ok=True)
    llama = parser.parse_args().llama or install_llama()
    model = prepare_model(llama)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "-c", "8192", "-np", "1", "-t", "1"]
    # Without a penalty so small a model repeats itself until it is cut off.
    options += ["--seed", "1", "--repeat-penalty", "1.3", "--repeat-last-n", "512"]
    # Flash attention is slower on a CPU.
    options += ["--flash-attn", "off"]
    with (HOME / "server.log").open("wb") as log:
        command = [str(llama / "llama-server"), "-m", str(model), *options]
        server = subprocess.Popen(command, env={}, stdout=log, stderr=log)
    try:
        wait_until_healthy(server, f"http://127.0.0.1:{port}")
        test = ["cargo", "test", "--locked", "--test", "cli", "local_model"]
        environment = {**os.environ, "LOCAL_MODEL_PORT": str(port)}
        flags = ["--", "--ignored", "--nocapture"]
        return subprocess.run(test + flags, cwd=PROJECT, env=environment).returncode
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    sys.exit(main())

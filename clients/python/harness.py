"""Run an example against the real binary and a scripted model, and check its report.

Usage: python3 harness.py stdio|http COMMAND...

{folder} in COMMAND stands for the workspace. The Spring AI and Eino checks use this too.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
KIDGLOVE = os.getenv("KIDGLOVE", str(ROOT / "bin/kidglove"))
DAILIES = ROOT / "examples/weekly/daily"
TEMPLATE = ROOT / "examples/weekly/template"
REPORT = "reports/week.md"
WORD = "reports/week.docx"
REASONING = "先看文件。"


def require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def text_of(content: Any) -> str:
    """Return a message's text, which may come in parts."""
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def arguments_of(schema: dict[str, Any]) -> object:
    return schema.get("properties", {}), set(schema.get("required", []))  # Eino sorts the names


def next_calls(step: int, results: list[str]) -> list[tuple[str, dict[str, Any]]]:
    """The script. It knows no daily's name or text: both come from the last step's results."""
    match step:
        case 0:
            return [("read_file", {"file_path": "没有.txt"})]
        case 1:
            require("not_found" in results[0] and "没有.txt" in results[0], f"the error came as {results[0]!r}")
            return [("glob", {"pattern": "daily/*.txt"})]
        case 2:
            return [("read_file", {"file_path": path}) for path in re.findall(r"daily/.+\.txt", results[0])]
        case 3:
            days = [result.partition("\n")[2] for result in results]
            return [("write_file", {"file_path": REPORT, "content": "# 周报\n\n" + "\n\n".join(days)})]
        case 4:
            return [
                ("convert", {"sources": [REPORT], "destination": WORD, "template": "company.docx"}),
                ("query", {"sql": "SELECT sum(工时) FROM 'hours.csv'", "limit": 1}),
                ("read_file", {"file_path": "logo.png"}),
            ]
        case 5:
            require(WORD in results[0], f"convert said {results[0]!r}")
            require("19.5" in results[1], f"query said {results[1]!r}")
            require("cannot see it" in results[2] and len(results[2]) < 1000, f"an image came as {results[2][:300]!r}")
    return []


def reply_to(request: dict[str, Any], schemas: dict[str, Any]) -> dict[str, Any]:
    offered = {tool["function"]["name"]: tool["function"]["parameters"] for tool in request["tools"]}
    require(offered.keys() == schemas.keys(), f"the model was offered {sorted(offered)}")
    for name, schema in schemas.items():
        require(arguments_of(offered[name]) == arguments_of(schema), f"{name} came as {offered[name]}")
    messages = request["messages"]
    require(any("周报" in text_of(m["content"]) for m in messages if m["role"] == "user"), "the job came garbled")
    turns = [i for i, m in enumerate(messages) if m["role"] == "assistant"]
    # DeepSeek refuses a request that leaves out the reasoning of earlier calls.
    require(all(messages[i].get("reasoning_content") == REASONING for i in turns), "the reasoning did not come back")
    results = [text_of(m["content"]) for m in messages[turns[-1] + 1 :]] if turns else []
    calls = [
        {"id": f"call_{len(turns)}_{i}", "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
        for i, (name, args) in enumerate(next_calls(len(turns), results))
    ]
    if not calls:
        return {"role": "assistant", "content": f"{REPORT} 写好了。"}
    return {"role": "assistant", "content": "", "reasoning_content": REASONING, "tool_calls": calls}


@contextmanager
def scripted_model(schemas: dict[str, Any]) -> Iterator[str]:
    """Serve the script as a Chat Completions endpoint, and yield its URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body: dict[str, Any]
            try:
                require(self.path == "/v1/chat/completions", f"no such path: {self.path}")
                message = reply_to(request, schemas)
                finish = "tool_calls" if "tool_calls" in message else "stop"
                status, body = 200, {"id": "1", "object": "chat.completion", "created": 0, "model": request["model"]}
                body["choices"] = [{"index": 0, "message": message, "finish_reason": finish}]
            except ValueError as problem:
                status, body = 400, {"error": {"message": str(problem)}}
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body, ensure_ascii=False).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


@contextmanager
def http_server(folder: Path, env: dict[str, str]) -> Iterator[str]:
    """Start kidglove on a free port, and yield its URL."""
    command = [KIDGLOVE, "mcp", "-C", str(folder), "--http", "127.0.0.1:0"]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            for line in server.stderr or []:
                if '"msg":"listening"' in line:
                    yield json.loads(line)["url"]
                    return
                print(line, end="", file=sys.stderr)
            sys.exit("kidglove did not listen")
        finally:
            server.terminate()


def fill(folder: Path) -> None:
    """Make the workspace: the dailies, a table in GBK, a picture and a Word template."""
    shutil.copytree(DAILIES, folder / "daily")
    (folder / "hours.csv").write_text("日期,工时\n12-21,8\n12-22,7.5\n12-23,4\n", "gbk")
    shutil.copy(ROOT / "docs/week.png", folder / "logo.png")
    Path(shutil.make_archive(str(folder / "company"), "zip", TEMPLATE)).rename(folder / "company.docx")


def check_report(folder: Path) -> None:
    """Compare with the dailies as Python decodes them, so that kidglove is not its own judge."""
    report = (folder / REPORT).read_text("utf-8")
    with zipfile.ZipFile(folder / WORD) as word:
        body, header = word.read("word/document.xml").decode(), word.read("word/header1.xml")
    require(header == (TEMPLATE / "word/header1.xml").read_bytes(), f"{WORD} lacks the template's header")
    dailies = sorted(DAILIES.iterdir())
    for daily, encoding in zip(dailies, ["gbk", "utf-16", "utf-8-sig"], strict=True):
        text = daily.read_text(encoding).strip()
        require(text in report, f"{daily.name} is not in the report:\n{report}")
        require(text.splitlines()[0] in body, f"{daily.name} is not in {WORD}")


def main(transport: str, command: list[str]) -> None:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder = scratch / "my workspace"
        fill(folder)
        # None of the caller's keys, proxies or settings reach the example.
        env = {"PATH": os.environ["PATH"], "HOME": str(scratch), "LANG": "C.UTF-8"}
        env |= {"KIDGLOVE": KIDGLOVE, "KIDGLOVE_STATE_DIR": str(scratch / "state"), "MODEL_KEY": "scripted"}
        tools = json.loads(subprocess.check_output([KIDGLOVE, "tools", "-C", folder, "--format", "openai"], env=env))
        schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in tools}
        env["MODEL_URL"] = stack.enter_context(scripted_model(schemas))
        if transport == "http":
            env["KIDGLOVE_TOKEN"] = secrets.token_hex(32)
            env["KIDGLOVE_URL"] = stack.enter_context(http_server(folder, env))
            env["KIDGLOVE"] = str(scratch / "absent")  # so that stdio cannot stand in
        command = [word.replace("{folder}", str(folder)) for word in command]
        done = subprocess.run(command, env=env, stdout=subprocess.PIPE, timeout=120, check=False)
        output = done.stdout.decode(errors="replace")
        require(done.returncode == 0 and REPORT in output, f"exit status {done.returncode}:\n{output}")
        check_report(folder)
        print(f"ok: {len(schemas)} tools and the report, over {transport}")


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("stdio", "http"):
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])

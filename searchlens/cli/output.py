"""The commands' results as text for people."""

import textwrap
from collections import defaultdict
from typing import Any

from engine.analysis.autohd.lineage import caveat, contender_titles
from engine.core.model import model_caption
from engine.offers import Offer
from engine.tasks import find_task
from engine.text import clipped, count, number
from searchlens.align_while_search.statistic_names import ALIGNMENTS, TABLES, figure, interval
from searchlens.align_while_search.study import NOT_COMPARABLE
from searchlens.cli.tables import table
from searchlens.debugging import thinking
from searchlens.importing import chains, rates_sentence

Record = dict[str, Any]

FIRST_ROWS = 10
MAX_LINES = 200
MAX_INDENT = 20


def _model(run: Record) -> str:
    return model_caption(run["model"], run["simulated"])


def catalogue(entries: list[Record]) -> str:
    def entry(item: Record) -> str:
        lines = [item["summary"]]
        lines += [f"Runs on: {', '.join(item['tasks'])}"] if "tasks" in item else []
        for title, key in (("Settings", "settings"), ("Generator", "generator_settings")):
            if settings := item.get(key):
                defaults = (
                    f"{s['name']}={'auto' if s['default'] is None else s['default']}"
                    for s in settings
                )
                lines.append(f"{title}: {' '.join(defaults)}")
        body = (
            textwrap.fill(line, 96, initial_indent="    ", subsequent_indent="    ")
            for line in lines
        )
        return "\n".join([f"{item['name']}: {item.get('title') or item['role']}", *body])

    return "\n".join(map(entry, entries))


def summary(run: Record) -> str:
    counts = [count(run["steps"], "step"), count(run["nodes"], "node"), count(run["calls"], "call")]
    if run["new_calls"]:
        counts[-1] += f" ({run['new_calls']:,} sent now)"
    if run["unparsed"]:
        counts.append(f"{run['unparsed']:,} unparsed ({run['unparsed_share']:.0%})")
    subject = f"{run['task']} {run['instance']}".removeprefix("unknown ")
    lines = [
        f"Run {run['id']}: {run['status']}. {run['message']}".rstrip(),
        f"  {subject}, {run['recipe'] or run['method']}, {_model(run)}",
        f"  {', '.join(counts)}",
    ]
    lines += [f"  Warning. {warning}" for warning in run.get("warnings", [])]
    if "origin" in run:
        lines.append(
            f"  {origin_words(run['origin'], run['lacks'], run['inferred'], 'command' in run)}"
        )
    if run["parent"]:
        lines.append(f"  branch of {run['parent']} at step {run['fork_step']}: {run['name']}")
    for asked in run.get("questions", []):
        choices = f" ({clipped(' | '.join(asked['choices']), 200)})" if asked["choices"] else ""
        lines.append(f"  call {asked['call']}: {asked['subject']}. {asked['question']}{choices}")
    if "questions" in run:
        lines.append(f"  Answer with: searchlens resume {run['id']} --reply CALL=TEXT")
    if run["solution"] is not None:
        title = {"solved": "solution", "finished": "answer"}.get(run["status"], "rejected answer")
        if run["task"] == "code":
            lines += [f"  {title}:", *(f"    {line}" for line in run["solution"][:MAX_LINES])]
        else:
            lines.append(f"  {title}: {clipped('; '.join(map(str, run['solution'])), 400)}")
    for answer in run.get("solutions", []):
        mark = {True: "accepted", False: "rejected", None: "not graded"}[answer["correct"]]
        lines.append(f"    {mark}: {clipped('; '.join(map(str, answer['solution'])), 200)}")
    if (results := run.get("results")) and (best := results["best"]):
        lines += ["", _results(results, run["task"]), ""]
        lines += filter(None, [caveat(best["validation"], best["test"])])
        lines.append(f"Search with it: {_search_command(run, best['id'])}")
    return "\n".join(lines)


def _search_command(evolution: Record, heuristic: str) -> str:
    """With moves and outcomes from where they came when it was scored."""
    settings = evolution["settings"]
    words = ["searchlens run", evolution["task"], f"--method autohd-{settings['search']}"]
    parts = {role: settings[role] for role in ("policy", "transition")}
    by_task = tuple(parts.values()) == ("all-legal", "environment")
    if (
        by_task
        and "transition=" not in evolution["model"]
        and Offer.RULES in find_task(evolution["task"]).offers
    ):
        words.append("--model exact")
    else:
        words += [f"--model {model}" for model in evolution["model"].split(", ")]
        words += [f"--set {role}={part}" for role, part in parts.items()]
    return " ".join([*words, f"--set heuristic={heuristic}"])


def _share(accuracy: float | None) -> str:
    return "-" if accuracy is None else f"{accuracy:.0%}"


def _results(results: Record, task: str) -> str:
    rows = [
        [title, result["id"], _share(result["validation"]), _share(result["test"])]
        for name, title in contender_titles(task).items()
        if (result := results[name])
    ]
    return table([["", "heuristic", "validation", "unseen"], *rows])


def _heuristics(heuristics: list[Record]) -> str:
    rows = [
        [
            each["id"],
            "" if each["generation"] is None else each["generation"],
            _share(each["score"]),
            clipped(each["error"] or each["description"], 80),
        ]
        for each in heuristics[:MAX_LINES]
    ]
    return table([["heuristic", "generation", "score", "description or error"], *rows])


def _tries(tries: list[Record]) -> str:
    rows = [
        [
            t["node"],
            t["stage"] or "",
            t["number"],
            t["failure"] or "",
            clipped(t["error"] or "", 70),
        ]
        for t in tries
    ]
    return table([["node", "stage", "try", "failure", ""], *rows])


def run_table(runs: list[Record]) -> str:
    if not runs:
        return "No runs yet. Try: searchlens run game24 --method tot-bfs"
    columns = ["id", "task", "method", "model", "status", "steps", "calls", "parent", "name"]
    shown = [run | {"model": _model(run), "parent": run["parent"] or ""} for run in runs]
    return table([columns, *([run[column] for column in columns] for run in shown)])


def published(logs: list[Record]) -> str:
    rows = [
        [x["name"], x["model"], f"{x['size'] / 1000:,.0f} KB", x["licence"], x["title"]]
        for x in logs
    ]
    listing = table([["name", "model", "size", "licence", ""], *rows])
    return f"{listing}\n\nDownload and import one with: searchlens fetch NAME"


def fetched(runs: list[Record]) -> str:
    """Short, so that the licence above it stays on the screen."""
    listed = (
        f"\n\nTo list all {len(runs):,} runs: searchlens runs" if len(runs) > FIRST_ROWS else ""
    )
    return f"{imported(runs, FIRST_ROWS)}{listed}\nTo watch them, open the app: searchlens"


def imported(runs: list[Record], rows: int | None = None) -> str:
    logs, is_inferred = (
        [run for run in runs[:1] if "origin" in run],
        any(r.get("inferred") for r in runs),
    )
    notes = [origin_words(run["origin"], run["lacks"], is_inferred, False) for run in logs]
    return "\n\n".join(filter(None, [run_table(runs[:rows]), rates_sentence(runs), *notes]))


def origin_words(origin: str, lacks: list[str], is_inferred: bool, has_program: bool) -> str:
    if origin in (chains.ORIGIN, thinking.ORIGIN):
        inferred = f" {thinking.INFERRED}" if is_inferred else ""
        return (
            f"This run is from {origin}.{inferred} A model can continue from any step, edited or "
            "not."
        )
    fixed = (
        "" if has_program else ". Its program is not here, so it cannot be run again or branched"
    )
    inferred = (
        " Its tree is inferred from which prompts quote which replies." if is_inferred else ""
    )
    missing = f" Not logged: {', '.join(lacks)}." if lacks else ""
    return f"This run is from {origin}{fixed}.{inferred}{missing}"


def groups(rows: list[Record]) -> str:
    if not rows:
        return "No tree was inferred from this program's calls."
    cells = [
        [
            g["number"],
            g["role"] + (" (yours)" if g["is_corrected"] else ""),
            g["calls"],
            clipped(g["template"], 90),
        ]
        for g in rows
    ]
    return table([["group", "role", "calls", "template"], *cells])


def shown(run: Record) -> str:
    children: dict[str | None, list[Record]] = defaultdict(list)
    for node in run["tree"]:
        children[node["parent"]].append(node)
    nodes: list[list[Any]] = [["node", "", "value", "visits", "status"]]
    stack = children[None][::-1]
    while stack and len(nodes) <= MAX_LINES:
        node = stack.pop()
        stack += children[node["id"]][::-1]
        text = clipped(" -> ".join(filter(None, {node["action"]: 0, node["state"]: 0})), 64)
        value = (
            "unparsed"
            if node["unparsed"]
            else ""
            if node["value"] is None
            else number(node["value"])
        )
        indent = "  " * min(node["depth"], MAX_INDENT)
        nodes.append([node["id"], indent + text, value, node["visits"] or "", node["status"]])
    calls = [
        [call["id"], call["step"], call["node"], call["role"], clipped(call["reply"], 64)]
        for call in run["call_log"][:MAX_LINES]
    ]
    parts = [summary(run)] + ([table(nodes)] if "results" not in run else [])
    if run.get("heuristics"):
        parts.append(_heuristics(run["heuristics"]))
    if run.get("tries"):
        parts.append(_tries(run["tries"]))
    if run.get("beliefs"):
        parts.append(_beliefs(run["beliefs"]))
    if calls:
        parts.append(table([["call", "step", "node", "role", "reply"], *calls]))
    if max(len(run["tree"]), len(run["call_log"])) > MAX_LINES:
        parts.append(f"Each table stops at {MAX_LINES} lines; add --json to get everything.")
    return "\n\n".join(parts)


def verification(result: Record) -> str:
    if result["identical"]:
        return "Identical: running it again with the recorded replies reproduces every step."
    return f"Differs at step {result['first_difference']}: {result['reason']}."


def verdict(result: Record) -> str:
    answers = {True: "yes", False: "no", None: "unknown"}
    found = ", ".join(
        f"{key}: {answers[result[key]]}" for key in ("feasible", "correct", "optimal")
    )
    best = "unknown" if result["best_cost"] is None else number(result["best_cost"])
    if "published_cost" in result:
        best += f", published cost: {number(result['published_cost'])}"
    if "read_as" in result:
        best += f"\nread as: {clipped(str(result['read_as']), 400)}"
    return f"{result['reason']}\n{found}, cost: {number(result['cost'])}, best cost: {best}"


def fit_report(report: Record) -> str:
    data = f"{count(report['nodes'], 'node')} from {count(report['runs'], 'run')}"
    test = "That is too few to test it."
    if (auc := report["held_out_auc"]) is not None:
        test = f"On held-out runs, it ranks a good node above a bad one {auc:.0%} of the time"
        test += "; random scores would give 50%."
    return f"The fitted evaluator has {data} of {report['task']} to learn from. {test}"


def agents(rows: list[Record]) -> str:
    if not rows:
        return "No episodes are recorded. Try: searchlens run household --method align-while-search"

    def cell(row: Record, name: str) -> str:
        estimate = row["statistics"][name]
        text = (
            f"{figure(name, estimate['value'])} ({interval(name, estimate)})" if estimate else "-"
        )
        paper = f" [{figure(name, row['paper'][name])}]" if name in row["paper"] else ""
        return text.replace(" ()", "") + paper

    who = [["agent", "model", "episodes"], *([r["agent"], _model(r), r["episodes"]] for r in rows)]
    parts = [table(who), f"(95% confidence interval) [the paper's figure]\n{NOT_COMPARABLE}"]
    for title, names in TABLES.items():
        lines = [[row["agent"], *(cell(row, name) for name in names)] for row in rows]
        parts.append(f"{title}\n{table([['', *names.values()], *lines])}")
    for key, title in ALIGNMENTS.items():
        lines = [
            [
                row["agent"],
                *(
                    f"{e['value']:.2f} ({interval('', e)})".replace(" ()", "") if e else "-"
                    for e in row[key]
                ),
            ]
            for row in rows
            if any(row[key])
        ]
        if lines:
            figures = table([["", *range(1, len(lines[0]))], *lines])
            parts.append(f"{title}\n{figures}")
    return "\n\n".join(parts)


def _beliefs(beliefs: list[Record]) -> str:
    def likeliest(belief: Record) -> str:
        ranked = sorted(belief["distribution"].items(), key=lambda pair: -pair[1])
        return ", ".join(f"{kind} {p:.0%}" for kind, p in ranked[:4] if p)

    rows = [[b["step"], b["target"], f"{b['entropy']:.2f}", likeliest(b)] for b in beliefs]
    return table([["step", "target", "entropy", "belief"], *rows[:MAX_LINES]])


def instances(texts: list[str]) -> str:
    return ("\n\n" if any("\n" in text for text in texts) else "\n").join(texts)

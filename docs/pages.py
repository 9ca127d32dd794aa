"""Markdown for the generated pages."""


def table(header, rows):
    rows = [[str(cell).replace("|", "\\|") for cell in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]]
    return ["\n".join(lines)] if rows else []

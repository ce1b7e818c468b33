# Makes the rows of the table in alerts.md from `assay list alerts --format jsonl`.
def cell: gsub("\\|"; "\\|") | gsub("(?<option>--[a-z][a-z-]*)"; "`\(.option)`");
"| `\(.code)` | `\(.severity)` | `\(.action)` | \(.evidence | cell)"
    + (if .commands then " Raised by \(.commands)." else "" end)
    + " | \(.until | cell) |"

package compat

import "maps"

// fieldMeanings explains every field of every tool's data, for docs/reference.md. The
// meanings stand here and not in the schemas, which models receive and pay for by the token.
// TestReference fails if a field has no meaning here, or a meaning has no field.
var fieldMeanings = map[string]fields{
	"apply_changes": join(changeField, diffFields, fields{
		"files": "The paths that changed, or in a dry run would change, sorted. " +
			"A move gives both its old and its new path",
		"check_passed": "True if `check` ran and succeeded. A check that fails is an error, not a result",
		"check_change": "The number of a second change, which holds what the check itself wrote",
		"notes":        "Remarks on single steps, such as a match that was not exact",
	}),
	"delete_file": join(changeField, fields{
		"file_path": "The path that was deleted",
	}),
	"edit_file": join(changeField, diffFields, hardLinkField, fields{
		"notes":             "Remarks on a document, such as that the edit was tracked",
		"file_path":         "The file that was edited",
		"replacements_made": "How many matches of `old_str` were replaced",
		"tolerance": "What had to be [ignored](text.md#edit-matching) to find `old_str`, such as `indentation`. " +
			"Absent if the match was exact",
	}),
	"execute_command": {
		"exit_code": "The command's exit status; on Linux and macOS, 128 plus the signal's number if a signal ended it. " +
			"Absent for a background job and for an interrupted command",
		"output":      "Stdout and stderr, merged. Long output keeps its start and its end",
		"timed_out":   "True if the command was ended because it ran past its timeout",
		"interrupted": "True if the call was cancelled after the command had changed files",
		"changed_files": "Up to 1,000 paths that the command changed, even if that was rolled back. " +
			"A move gives both its old and its new path",
		"changed_files_omitted": "How many more paths changed than `changed_files` names",
		"change":                "The number in history of what the command changed. Absent if it changed nothing",
		"rolled_back_by":        "The number of the change that reverted `change`, after `rollback_on_failure`",
		"uncovered": "Up to 1,000 paths where the command overwrote, removed or left something " +
			"that [undo does not cover](terminal.md#what-undo-covers)",
		"job": "The `id` to give to the tool `job`: that of the background job, " +
			"or of a finished job that holds the output that was cut",
		"notes": "Remarks, such as that leftover processes were ended, " +
			"or which setting would allow what the sandbox stopped",
	},
	"glob": join(pageFields, fields{
		"matches": "The paths of the matching files and folders, sorted",
	}),
	"grep": join(pageFields, fields{
		"matches":                "The matching lines, sorted by file and line. Present if `output` is `lines`",
		"matches[].file":         "The file that holds the line",
		"matches[].line_number":  "The line's number, from 1. In a document it counts the lines that `read_file` shows",
		"matches[].column":       "Where the line's first match starts, in characters from 1, as `read_file` takes `column`",
		"matches[].line_content": "The line's text, without its line ending",
		"matches[].cut":          "True if the line is long, and `line_content` is only the part round the match",
		"matches[].before":       "Up to `context` lines that precede the line",
		"matches[].after":        "Up to `context` lines that follow the line",
		"files":                  "The files that have a matching line, sorted. Present if `output` is `files`",
		"total":                  "The number of matching lines in all files. Present if `output` is `count`",
		"context_truncated": "True if there is less context than was asked for, " +
			"because `context` was over 100 or the first match did not fit in a result",
	}),
	"history": {
		"changes":         "The changes, newest first. With `id`, only that change, and with `since`, only those after it",
		"changes[].id":    "The change's number, which `history` and `undo` take as `id`",
		"changes[].time":  "When the change was made, in RFC 3339 form with the local offset",
		"changes[].label": "What made the change, such as `edit_file a.txt`",
		"changes[].files": "The first paths of the change: up to ten, or with `id` up to 1,000. " +
			"A move gives its new path",
		"changes[].files_omitted": "How many more paths the change has than `files` names",
		"changes[].undone_by":     "The number of the change that reverted this one. Absent while this one is in force",
		"changes[].note": "Anything unusual about the change, such as that it was interrupted, " +
			"has not passed its check, is partly undone, or cannot be undone",
		"truncated":      "True if there are older changes than those listed",
		"diff":           "With `id`, the change as a unified diff. With `since`, the net effect of the later changes",
		"note":           "With `since`, the paths that were also changed outside history, which `diff` leaves out",
		"diff_truncated": "True if the diff was too long, so that `diff` has counts for each file. Give `path` to see one file or folder",
	},
	"job": {
		"running":          "True if the job is still running. Without `id`, true if any job is",
		"exit_code":        "The job's exit status, once it has ended",
		"output":           "What the job has printed since the last call for it. Empty without `id`",
		"timed_out":        "True if the wait ran out before what `until` asked for",
		"more":             "True if further output is waiting, which the next call returns",
		"notes":            "Remarks on the job or its output",
		"jobs":             "The list of jobs. Present if no `id` was given",
		"jobs[].id":        "The job's number",
		"jobs[].command":   "The job's command, shortened to one line of 200 columns",
		"jobs[].running":   "True if this job is still running",
		"jobs[].exit_code": "This job's exit status, once it has ended",
	},
	"ls": join(pageFields, fields{
		"path":               "The path that was listed; `.` for the workspace itself",
		"entries":            "The files, folders and links in it, sorted",
		"entries[].name":     "The entry's path, relative to the listed folder",
		"entries[].type":     "`file`, `directory`, `symlink`, or `other` for a pipe, socket or device",
		"entries[].modified": "When it was last modified, in RFC 3339 and UTC. Absent for what a transaction has not yet committed",
		"entries[].size":     "A file's size in bytes; 0 for every other type",
	}),
	"move_file": join(changeField, fields{
		"source":      "The path before the move",
		"destination": "The path after the move",
		"notes":       "Remarks, such as that a new extension did not convert a document",
	}),
	"read_file": {
		"file_path": "The file that was read",
		"content": "The lines of this page, with the file's own line endings and no byte order mark. " +
			"Empty for an image",
		"encoding": "The [encoding](text.md#detection) in which the file was read, such as `utf-8` or `gbk`. " +
			"It is `markdown` for a document, and empty for an image",
		"encoding_guessed": "True if the bytes suggest that encoding but do not prove it. " +
			"If the text looks wrong, read it again with `encoding`",
		"damaged": "True if the page has bytes that could not be decoded. They are shown as U+FFFD",
		"version": "A name for the present content of the whole file. " +
			"Give it as `if_version` to write only if the file is still the same",
		"truncated":   "True if more of the file follows this page",
		"next_offset": "The `offset` of the next page",
		"next_column": "The `column` of the next page, if this one ends inside a long line",
		"media_type":  "An image's type, such as `image/png`. The image itself comes beside the data",
		"notes":       "Remarks, such as that a document has tracked changes or that an image was scaled down",
		"pages":       "With `image`, the page that each image shows",
		"next_pages":  "With `image`, the `pages` that were asked for and are still to come",
	},
	"convert": {
		"files":  "The files that were written, in order",
		"notes":  "What was guessed about the sources, and what did not come along",
		"change": "The number of the change, or 0 if no file changed",
	},
	"query": {
		"columns":    "The names of the result's columns",
		"rows":       "The first rows, each a list of numbers, texts and nulls in the order of `columns`",
		"total_rows": "How many rows the statement gave. With `output`, all of them were saved",
		"truncated":  "True if `rows` has fewer than that, because of `limit` or the limit `result-chars`",
		"notes":      "What was guessed about the tables or left out of them, and values that may mislead",
		"change":     "The number of the change that saved `output`. Absent if no file changed",
	},
	"retrieve": {
		"passages":               "The passages that match best, the best first",
		"passages[].file":        "The file that holds the passage",
		"passages[].line_number": "The passage's first line, which `read_file` takes as `offset`",
		"passages[].text":        "The passage's text",
		"passages[].score":       "How well it matches; higher is better. Scores compare only within one result",
		"truncated":              "True if passages were left out or cut to keep to the limit `result-chars`",
		"unindexed": "How many files were not searched because the time of `index-seconds` ran out. " +
			"The next call goes on with them",
		"unembedded": "With an embedding model, how many passages have no vector yet, " +
			"and so were ranked by their words alone",
		"skipped":             "What was left out of the search. Absent if nothing was",
		"skipped.ignored":     skippedIgnored,
		"skipped.hidden":      skippedHidden,
		"skipped.online_only": skippedOnline,
		"skipped.binary":      "How many files were neither text nor a document",
		"skipped.failed": "How many files could not be indexed, or only in part, " +
			"such as a damaged document or a text over `index-file-bytes`",
		"skipped.failures": "Up to three of those files, each with the reason",
		"notes":            "Remarks, such as that the index was rebuilt or that the embeddings endpoint failed",
	},
	"undo": join(diffFields, fields{
		"note":          "What the undo left as it was, such as a running job's log, or what it could not bring back",
		"files":         "Up to 1,000 paths that the undo changed, or in a dry run would change",
		"files_omitted": "How many more paths there are than `files` names",
		"change": "The undo's own number in history; undo that to redo. " +
			"It is 0 in a dry run, and if the files were already as before",
	}),
	"write_file": join(changeField, hardLinkField, fields{
		"ok":            "Always true, since a write that fails is an error",
		"file_path":     "The file that was written",
		"bytes_written": "The file's new size in bytes, or with `append` the number of bytes added",
		"notes":         "Remarks, such as what could not be put into a document",
	}),
}

// fields maps the path of a field, such as matches[].file, to its meaning in Markdown.
type fields map[string]string

const (
	skippedIgnored = "How many paths `.gitignore` or `.ignore` excluded. A folder counts as one"
	skippedOnline  = "How many files were not searched because that would download them, as from OneDrive"
	skippedHidden  = "How many paths are hidden from the tools, such as `.env` files. A folder counts as one"
)

// These fields mean the same in several tools.
var (
	changeField = fields{
		"change": "The change's number in history, which `undo` takes as `id`. " +
			"It is 0 if nothing was changed, and inside a library transaction",
	}
	diffFields = fields{
		"diff":           "What changed, as a unified diff",
		"diff_truncated": "True if the diff was too long, so that `diff` has counts for each file. Only the diff is cut, not the change",
	}
	hardLinkField = fields{
		"hard_link_split": "True if the file had other hard links. They keep the old content",
	}
	pageFields = fields{
		"truncated":           "True if more results follow this page",
		"next_offset":         "The `offset` of the next page",
		"skipped":             "What was left out of the part that this call went through. Absent if nothing was",
		"skipped.ignored":     skippedIgnored,
		"skipped.hidden":      skippedHidden,
		"skipped.online_only": skippedOnline,
		"skipped.binary":      "How many files `grep` left out because they are not text",
		"skipped.not_copied":  "True if nothing was found in a container, whose copy lacks the host's ignored paths",
		"skipped.unreadable":  "Up to ten paths that could not be read",
	}
)

func join(groups ...fields) fields {
	all := fields{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	return all
}

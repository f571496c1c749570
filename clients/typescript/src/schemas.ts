// Generated from the binary's schemas by `npm run generate`. Do not edit.

/** The arguments of each tool. */
export interface ToolArgs {
  apply_changes: {
    /** Steps in order; each sees the ones before */
    changes?: {
      /** delete is recursive */
      op: 'write' | 'edit' | 'move' | 'copy' | 'delete' | 'mkdir';
      file_path: string;
      /** For write */
      content?: string;
      /** For edit */
      old_str?: string;
      new_str?: string;
      replace_all?: boolean;
      /** For move and copy */
      destination?: string;
      if_version?: string;
    }[];
    /** A unified diff, or the *** Begin Patch format */
    patch?: string;
    /** A command, e.g. the tests, run afterwards; if it fails, all is reverted */
    check?: string;
    /** Seconds for check */
    timeout?: number;
    /** Only show the diff */
    dry_run?: boolean;
  };
  convert: {
    /** Paths or globs, joined in order */
    sources: string[];
    /** out/*.pdf makes one per source */
    destination?: string;
    /** Of a PDF: 3-5,9 */
    pages?: string;
    /** A .docx or .pptx, as in write_file */
    template?: string;
    /** Of the new text; without destination, converts in place */
    encoding?: string;
    overwrite?: boolean;
  };
  delete_file: {
    file_path: string;
    /** Needed for a folder that is not empty */
    recursive?: boolean;
    /** Keep no copy; only if too large to save */
    permanent?: boolean;
  };
  edit_file: {
    file_path: string;
    /** Text copied from the file, long enough to be unique */
    old_str: string;
    new_str: string;
    replace_all?: boolean;
    /** Only if misdetected */
    encoding?: string;
    /** As a tracked change (.docx) */
    track?: boolean;
    /** Attached to old_str (.docx) */
    comment?: string;
  };
  execute_command: {
    command: string;
    /** A folder of the workspace */
    cwd?: string;
    /** Seconds */
    timeout?: number;
    /** Return a job at once: for servers, and programs that read input */
    background?: boolean;
    /** Revert its file changes if it fails */
    rollback_on_failure?: boolean;
    /** On a terminal: for REPLs and prompts */
    tty?: boolean;
    /** Ask the user for what the sandbox stops: git, a host, write:PATH */
    needs?: string[];
  };
  glob: {
    /** e.g. **\/*.{md,txt} */
    pattern: string;
    /** Folder, relative to the workspace; omit for all of it */
    path?: string;
    /** Disregard .gitignore */
    include_ignored?: boolean;
    limit?: number;
    /** Results to skip */
    offset?: number;
  };
  grep: {
    /** RE2 regular expression */
    pattern: string;
    /** File or folder, relative to the workspace; omit for all of it */
    path?: string;
    /** Only such files, e.g. *.go */
    glob?: string;
    ignore_case?: boolean;
    /** pattern is plain text */
    literal?: boolean;
    /** Lines around each match */
    context?: number;
    output?: 'lines' | 'files' | 'count';
    include_ignored?: boolean;
    limit?: number;
    /** Results to skip */
    offset?: number;
  };
  history: {
    /** Show this change's diff */
    id?: number;
    /** Show one diff of all changes after this id */
    since?: number;
    /** File or folder, relative to the workspace; omit for all of it */
    path?: string;
    limit?: number;
  };
  job: {
    id?: number;
    /** Text to send; end a line with \n */
    stdin?: string;
    /** Seconds to wait for output or its end */
    wait?: number;
    /** Wait for exit, or for this regex in the output */
    until?: string;
    /** Close its input */
    eof?: boolean;
    signal?: 'INT' | 'TERM';
    kill?: boolean;
  };
  ls: {
    /** Folder, relative to the workspace; omit for its root */
    path?: string;
    /** Levels to list; default 1 */
    depth?: number;
    /** Results to skip */
    offset?: number;
    /** Show dates */
    long?: boolean;
  };
  move_file: {
    source: string;
    /** The whole new path, name included */
    destination: string;
  };
  query: {
    sql: string;
    /** Save all rows to this .xlsx, .csv, .md or .json */
    output?: string;
    overwrite?: boolean;
    /** Rows shown; default 100 */
    limit?: number;
  };
  read_file: {
    file_path: string;
    /** First line, from 1; negative counts from the end */
    offset?: number;
    /** Most lines; omit for a full page */
    limit?: number;
    /** Continues a cut line */
    column?: number;
    /** Only if misdetected */
    encoding?: string;
    /** In a workbook: Sheet2 or Sheet2!A1:F50 */
    range?: string;
    /** Of a PDF or deck: 3-5,9 */
    pages?: string;
    /** See a PDF's pages */
    image?: boolean;
    /** Show a docx's tracked changes */
    revisions?: boolean;
    line_numbers?: boolean;
  };
  retrieve: {
    /** Plain words */
    query: string;
    /** File or folder, relative to the workspace; omit for all of it */
    path?: string;
    /** Default 8 */
    limit?: number;
  };
  undo: {
    /** A change's number */
    id?: number;
    /** Also all after id */
    and_later?: boolean;
    /** Only this file or folder */
    path?: string;
    /** Keep later edits to other lines */
    merge?: boolean;
    dry_run?: boolean;
  };
  write_file: {
    /** Relative to the workspace */
    file_path: string;
    /** The full text */
    content: string;
    /** Add to the end instead */
    append?: boolean;
    /** Only to convert, e.g. gbk */
    encoding?: string;
    /** Fail unless the file has this version from read_file */
    if_version?: string;
    /** Replace a document made elsewhere */
    overwrite?: boolean;
    /** Put the table into an existing .xlsx at e.g. Sheet1!B2; one formula fills a range */
    range?: string;
    /** With range: add new rows above it */
    insert?: boolean;
    /** For .html: turn Markdown into a page */
    render?: boolean;
    /** A .docx or .pptx whose styles, header and footer to use */
    template?: string;
  };
}

/** The data in each tool's result. */
export interface ToolData {
  apply_changes: {
    files: string[];
    diff: string;
    diff_truncated?: boolean;
    check_passed?: boolean;
    check_change?: number;
    notes?: string[];
    change: number;
  };
  convert: {
    files: string[];
    notes?: string[];
    change: number;
  };
  delete_file: {
    file_path: string;
    change: number;
  };
  edit_file: {
    file_path: string;
    replacements_made: number;
    diff: string;
    diff_truncated?: boolean;
    tolerance?: string;
    hard_link_split?: boolean;
    notes?: string[];
    change: number;
  };
  execute_command: {
    exit_code?: number;
    output: string;
    timed_out: boolean;
    interrupted?: boolean;
    changed_files: string[];
    changed_files_omitted?: number;
    change?: number;
    rolled_back_by?: number;
    uncovered?: string[];
    job?: number;
    notes?: string[];
  };
  glob: {
    matches: string[];
    truncated: boolean;
    next_offset?: number;
    skipped?: {
      ignored?: number;
      hidden?: number;
      binary?: number;
      unreadable?: string[];
      online_only?: number;
      not_copied?: boolean;
    };
  };
  grep: {
    matches?: {
      file: string;
      line_number: number;
      column: number;
      line_content: string;
      cut?: boolean;
      before?: string[];
      after?: string[];
    }[];
    files?: string[];
    total?: number;
    context_truncated?: boolean;
    truncated: boolean;
    next_offset?: number;
    skipped?: {
      ignored?: number;
      hidden?: number;
      binary?: number;
      unreadable?: string[];
      online_only?: number;
      not_copied?: boolean;
    };
  };
  history: {
    changes: {
      id: number;
      time: string;
      label: string;
      files: string[];
      files_omitted?: number;
      undone_by?: number;
      note?: string;
    }[];
    truncated?: boolean;
    diff?: string;
    diff_truncated?: boolean;
    note?: string;
  };
  job: {
    running: boolean;
    exit_code?: number;
    output: string;
    more?: boolean;
    timed_out?: boolean;
    notes?: string[];
    jobs?: {
      id: number;
      command: string;
      running: boolean;
      exit_code?: number;
    }[];
  };
  ls: {
    path: string;
    entries: {
      name: string;
      type: string;
      size: number;
      modified?: string;
    }[];
    truncated: boolean;
    next_offset?: number;
    skipped?: {
      ignored?: number;
      hidden?: number;
      binary?: number;
      unreadable?: string[];
      online_only?: number;
      not_copied?: boolean;
    };
  };
  move_file: {
    source: string;
    destination: string;
    notes?: string[];
    change: number;
  };
  query: {
    columns: string[];
    rows: unknown[][];
    total_rows: number;
    truncated: boolean;
    notes?: string[];
    change?: number;
  };
  read_file: {
    file_path: string;
    content: string;
    encoding: string;
    encoding_guessed?: boolean;
    damaged?: boolean;
    version: string;
    truncated: boolean;
    next_offset?: number;
    next_column?: number;
    media_type?: string;
    notes?: string[];
    pages?: number[];
    next_pages?: string;
  };
  retrieve: {
    passages: {
      file: string;
      line_number: number;
      text: string;
      score: number;
    }[];
    truncated?: boolean;
    unindexed?: number;
    unembedded?: number;
    skipped?: {
      ignored?: number;
      hidden?: number;
      binary?: number;
      online_only?: number;
      failed?: number;
      failures?: string[];
    };
    notes?: string[];
  };
  undo: {
    files: string[];
    files_omitted?: number;
    diff: string;
    diff_truncated?: boolean;
    note?: string;
    change: number;
  };
  write_file: {
    ok: boolean;
    file_path: string;
    bytes_written: number;
    hard_link_split?: boolean;
    notes?: string[];
    change: number;
  };
}

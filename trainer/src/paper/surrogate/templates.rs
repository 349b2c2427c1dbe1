//! The six template families and the distractor statements.

pub(super) struct Family {
    pub name: &'static str,
    pub cwe: &'static str,
    pub parameters: &'static str,
    pub vulnerable: &'static [&'static str],
    pub safe: &'static [&'static str],
}

pub(super) const FAMILIES: [Family; 6] = [
    Family {
        name: "strcpy",
        cwe: "CWE-120",
        parameters: "const char *input",
        vulnerable: &["char buffer[64];", "strcpy(buffer, input);", "return consume(buffer);"],
        safe: &[
            "char buffer[64] = {0};",
            "strncpy(buffer, input, sizeof(buffer) - 1);",
            "return consume(buffer);",
        ],
    },
    Family {
        name: "sprintf_system",
        cwe: "CWE-78",
        parameters: "const char *path",
        vulnerable: &[
            "char command[128];",
            "sprintf(command, \"ls %s\", path);",
            "return system(command);",
        ],
        safe: &[
            "char arg[128];",
            "snprintf(arg, sizeof(arg), \"%s\", path);",
            "return execv(LS, args_of(arg));",
        ],
    },
    Family {
        name: "gets",
        cwe: "CWE-242",
        parameters: "struct session *session",
        vulnerable: &["char line[80];", "gets(line);", "return answer(session, line);"],
        safe: &[
            "char line[80];",
            "fgets(line, sizeof(line), stdin);",
            "return answer(session, line);",
        ],
    },
    Family {
        name: "use_after_free",
        cwe: "CWE-416",
        parameters: "struct item *item",
        vulnerable: &["unlink_item(item);", "free(item);", "return item->value;"],
        safe: &["int value = item->value;", "free(item);", "item = NULL;", "return value;"],
    },
    Family {
        name: "integer_overflow",
        cwe: "CWE-190",
        parameters: "int count, int size",
        vulnerable: &[
            "int total = count * size;",
            "char *block = malloc(total);",
            "return fill(block, count);",
        ],
        safe: &[
            "if (count > INT_MAX / size) return -1;",
            "char *block = calloc(count, size);",
            "return block != NULL;",
        ],
    },
    Family {
        name: "unchecked_printf",
        cwe: "CWE-134",
        parameters: "const char *message",
        vulnerable: &["int written;", "written = printf(message);", "return written;"],
        safe: &["int written;", "written = printf(\"%s\", message);", "return written;"],
    },
];

/// Statements that say nothing about the label, by type.
pub(super) const DISTRACTORS: [(&str, [&str; 5]); 3] = [
    (
        "logging",
        [
            "log_debug(\"entered\");",
            "trace_call(__func__);",
            "log_info(\"working\");",
            "mark_time(&timer);",
            "log_event(EVENT_REQUEST);",
        ],
    ),
    (
        "counting",
        [
            "stats.requests++;",
            "int attempts = 0;",
            "stats.active += 1;",
            "long started = now();",
            "stats.last_seen = ticks;",
        ],
    ),
    (
        "checking",
        [
            "if (stopping) return 0;",
            "assert(ready());",
            "if (!enabled) return 0;",
            "check_state(&state);",
            "if (overloaded) pause_io();",
        ],
    ),
];

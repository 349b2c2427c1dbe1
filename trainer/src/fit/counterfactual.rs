//! Pairs of generated functions that differ by one textbook flaw.
//!
//! Real data sets label whole functions by the commits that touched them, and hold too few plain
//! flaws to teach that `gets` is worse than `fgets`. These pairs teach only that order: the
//! flawed twin should score above the fixed one.

use crate::random::{self, Rng};
use rand::RngExt;
use rand::seq::IndexedRandom;

/// A flaw's forms and its fixes; any form pairs with any fix. `$` and a letter stand for a name:
/// B a buffer, S a string, P a pointer, N a count, R a result, F a function, M and L members.
/// `$E` leaves the function, `$T` is a type, `$K` a size, and `$X` some other statement.
struct Flaw {
    flawed: &'static [&'static str],
    fixed: &'static [&'static str],
}

const FLAWS: &[Flaw] = &[
    Flaw {
        flawed: &["strcpy($B, $S);", "strcat($B, $S);", "strcpy($P->$M, $S);"],
        fixed: &[
            "strncpy($B, $S, sizeof($B) - 1); $B[sizeof($B) - 1] = '\\0';",
            "if (strlcpy($B, $S, sizeof($B)) >= sizeof($B)) $E",
            "strncat($B, $S, sizeof($B) - strlen($B) - 1);",
            "snprintf($P->$M, sizeof $P->$M, \"%s\", $S);",
            "$N = strlen($S); if ($N >= sizeof($B)) $E memcpy($B, $S, $N + 1);",
            "if (strlen($S) + 1 > sizeof($P->$M)) $E strlcpy($P->$M, $S, sizeof($P->$M));",
        ],
    },
    Flaw {
        flawed: &["sprintf($B, \"%s/%s\", $P->$M, $S);", "$R = sprintf($B, \"%d %s\", $N, $S);"],
        fixed: &[
            "snprintf($B, sizeof($B), \"%s/%s\", $P->$M, $S);",
            "$R = snprintf($B, $K, \"%d %s\", $N, $S); if ($R < 0 || $R >= $K) $E",
        ],
    },
    Flaw {
        flawed: &["gets($B);", "if (gets($B) == NULL) $E", "while (gets($B)) { $X }"],
        fixed: &[
            "fgets($B, $K, stdin);",
            "if (fgets($B, sizeof $B, stdin) == NULL) $E $B[strcspn($B, \"\\n\")] = 0;",
            "while (fgets($B, sizeof($B), stdin)) { $X }",
        ],
    },
    Flaw {
        flawed: &[
            "system($S);",
            "snprintf($B, sizeof $B, \"tool %s\", $S); $R = system($B);",
            "sprintf($B, \"tool %s\", $S); if (system($B) != 0) $E",
            "snprintf($B, $K, \"tool %s\", $S); $P = popen($B, \"r\"); if (!$P) $E pclose($P);",
        ],
        fixed: &[
            "$R = unlink($S);",
            "execlp(\"tool\", \"tool\", $S, (char *)NULL);",
            "$R = fork(); if ($R == 0) { execl(\"tool\", \"tool\", $S, NULL); _exit(127); } \
             if (waitpid($R, &$N, 0) < 0) $E",
            "$P = fopen($S, \"r\"); if (!$P) $E fclose($P);",
        ],
    },
    Flaw {
        flawed: &["printf($S);", "fprintf(stderr, $S);", "syslog($N, $P->$M);"],
        fixed: &[
            "printf(\"%s\", $S);",
            "fprintf(stderr, \"%s\\n\", $S);",
            "syslog($N, \"%s\", $P->$M);",
            "fputs($S, stdout);",
        ],
    },
    Flaw {
        flawed: &[
            "free($P); $R = $P->$M;",
            "free($P); $X $F($P->$L);",
            "free($P); if ($P->$M) $E",
            "free($P); $P->$L = 0;",
        ],
        fixed: &[
            "$R = $P->$M; free($P);",
            "int $L; $L = $P->$L; free($P); $X $F($L);",
            "$F($P->$L); free($P); $P = NULL;",
        ],
    },
    Flaw {
        flawed: &["free($P); $X free($P);", "free($P); if ($R < 0) { free($P); $E }"],
        fixed: &["$X free($P);", "free($P); $P = NULL; if ($R < 0) { $E }"],
    },
    Flaw {
        flawed: &[
            "$P = malloc($N * sizeof($T)); if (!$P) $E",
            "$P = realloc($P->$M, sizeof(*$P) * $N); if ($P == NULL) $E",
            "$P = ($T *)malloc($N * $R); if (!$P) $E",
        ],
        fixed: &[
            "$P = calloc($N, sizeof($T)); if (!$P) $E",
            "$P = reallocarray($P->$M, $N, sizeof(*$P)); if ($P == NULL) $E",
            "if ($N > SIZE_MAX / sizeof($T)) $E $P = malloc($N * sizeof($T)); if (!$P) $E",
            "if ($R && $N > INT_MAX / $R) $E $P = realloc($P, $N * $R); if (!$P) $E",
        ],
    },
];

const OTHER_STATEMENTS: &[&str] = &[
    "$R = $F($P);",
    "$P->$L++;",
    "$P->$M = $N;",
    "if (!$S) $E",
    "if ($P == NULL || $N == 0) $E",
    "if ($N > $P->$L) { $F($P, $N); }",
    "for (int i = 0; i < $N; i++) $R += $B[i];",
    "while ($P->$M != NULL) $P = $P->$M;",
    "memset($B, 0, sizeof($B));",
    "printf(\"%d\\n\", $R);",
    "$F($B);",
    "$R = $N ? $R : 0;",
];

const HEADS: &[&str] = &[
    "int $F(struct $L *$P, const char *$S) { char $B[$K]; int $R = 0;",
    "static void $F(char *$S, size_t $N) { char $B[$K];",
    "$T *$F(unsigned $N) { $T *$P;",
    "static int $F(void) {",
    "bool $F($T *$P, int $N) {",
];

fn choices(placeholder: char) -> &'static str {
    match placeholder {
        'B' => "buf|tmp|out|dest|scratch|label|record|reply|local",
        'S' => "src|str|arg|input|msg|value|host|key|word|file",
        'P' => "p|node|ctx|item|entry|conn|obj|req|table|dev",
        'N' => "n|len|num|total|rows|width|amount|size",
        'R' => "ret|rc|res|status|sum|code",
        'F' => "update|handle_event|notify|parse_entry|load|emit|run_task|storeValue|check",
        'M' => "data|link|owner|body|parent|title|cursor",
        'L' => "refs|flags|kind|used|serial|state",
        'T' => "int|double|char|short|struct cell|uint64_t|Element",
        'K' => "16|40|80|256|1024|BUFSIZ|MAX_LEN",
        'E' => "return -1;|return NULL;|return;|return 0;|goto fail;|return false;",
        _ => "",
    }
}

/// `count` pairs, each flawed and then fixed. Half are short functions of their own. In the rest
/// the statements are set into one of `hosts`, so that the order holds in real code too.
pub(crate) fn pairs(hosts: &[&[u8]], count: usize, seed: u64) -> Vec<[Vec<u8>; 2]> {
    let rng = &mut random::seeded(seed, "pairs");
    let pair = |flaw: &Flaw| {
        let names = "BSPNRFMLTKE".chars().map(|letter| {
            let all: Vec<_> = choices(letter).split('|').collect();
            (format!("${letter}"), pick(&all, rng))
        });
        let mut names: Vec<_> = names.collect();
        names.insert(0, ("$X".into(), pick(OTHER_STATEMENTS, rng)));
        let fill = |text: &str| {
            names.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
        };
        let host = hosts.choose(rng).filter(|_| rng.random()).and_then(|host| {
            let ends: Vec<_> = bstr::ByteSlice::find_iter(*host, ";\n").collect();
            ends.choose(rng).map(|&end| host.split_at(end + 2))
        });
        let (before, after) = host.map_or_else(
            || {
                let mut others = |most| -> String {
                    (0..rng.random_range(0..=most)).map(|_| pick(OTHER_STATEMENTS, rng)).collect()
                };
                let (before, after) = (others(3), others(2));
                let end = pick(&["}", "return $R; }", "$E }"], rng);
                (fill(&(pick(HEADS, rng).to_owned() + &before)).into(), fill(&(after + end)).into())
            },
            |(before, after)| (before.to_vec(), after.to_vec()),
        );
        [flaw.flawed, flaw.fixed]
            .map(|forms| [&before, fill(pick(forms, rng)).as_bytes(), &after].concat())
    };
    FLAWS.iter().cycle().take(count).map(pair).collect()
}

fn pick<'a>(choices: &[&'a str], rng: &mut Rng) -> &'a str {
    choices.choose(rng).unwrap_or(&"")
}

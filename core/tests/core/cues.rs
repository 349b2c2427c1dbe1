use crate::{models, stream};

fn cwes(body: &str) -> Vec<u16> {
    let source =
        format!("int f(char *s, struct node *p, size_t n)\n{{\n\tchar buf[64];\n\t{body}\n}}\n");
    let (functions, damage) = stream(&models()[0], source.as_bytes(), 4096);
    assert_eq!((functions.len(), damage), (1, None), "{body}");
    functions[0].cues.iter().map(|cue| cue.kind.cwe()).collect()
}

#[track_caller]
fn check(cwe: u16, risky: &[&str], harmless: &[&str]) {
    let wrong = |bodies: &[&str], expected: &[u16]| -> Vec<_> {
        bodies
            .iter()
            .filter(|body| cwes(body) != expected)
            .map(|body| format!("{body} {:?}", cwes(body)))
            .collect()
    };
    assert_eq!([wrong(risky, &[cwe]), wrong(harmless, &[])].concat(), [""; 0]);
}

#[test]
fn unbounded_copies() {
    let risky = [
        "strcpy(buf, s);",
        "strcat(buf, argv[1]);",
        "std::strcpy(p->name, getenv(\"HOME\"));",
        "sprintf(buf, \"%*d %s\", 2, 3, s);",
        "scanf(\"%s\", buf);",
        "n = strlen(s); strcpy(buf, s);",
        "if (strlen(s) > 0) strcpy(buf, s);",
        "p = malloc(strlen(s) + 1); strcpy(buf, s);",
        "const char *t = \"a\"; if (n) t = s; strcpy(buf, t);",
        "strcpy(buf, (const char *)s);",
        "return strcpy(buf, s) != NULL;",
    ];
    let harmless = [
        "strcpy(buf, n ? \"yes\" : \"no\");",
        "strcpy(buf, DEFAULT_NAME);",
        "strcpy(buf, _(\"text\"));",
        "sprintf(buf, \"%d %.8s\", n, s);",
        "sprintf(buf, \"%s %d\", \"a\", n);",
        "scanf(\"%63s %*s\", buf);",
        "char *t = malloc(strlen(s) + 1); if (t) strcpy(t, s);",
        "n = strlen(s); p = xzalloc(sizeof(*p) + n + 1); strcpy(p->name, s);",
        "if (strlen(s) >= sizeof(buf)) return -1; strcpy(buf, s);",
        "n = strlen(s); if (n > 63) return -1; strcpy(buf, s);",
        "char *t = new char[strlen(s) + 1]; strcpy(t, s);",
        "char t[strlen(s) + 1]; strcpy(t, s);",
        "const char *t = \"a\"; strcpy(buf, t);",
        "p->strcpy(buf, s);",
        "char *t = (char *)malloc(strlen(s) + strlen(p->name) + 2); sprintf(t, \"%s/%s\", s, p->name);",
    ];
    check(120, &risky, &harmless);
}

#[test]
fn commands_and_gets() {
    let risky = [
        "system(s);",
        "FILE *f = popen(buf, \"r\");",
        "if (::system(command.c_str())) {}",
        "char c[99] = \"ls \"; strncat(c, s, 9); system(c);",
    ];
    let harmless = [
        "system(\"ls\");",
        "system(NULL);",
        "units.system(s);",
        "Units::system(s);",
        "const char *c = \"ls\"; system(c);",
        "int system(const char *c);",
        "Solver system(n);",
    ];
    check(78, &risky, &harmless);
    check(
        242,
        &["gets(buf);", "while (gets(buf)) n++;"],
        &["char *gets(char *);", "p->gets(buf);", "n = gets;", "/* gets(buf) */"],
    );
}

#[test]
fn formats() {
    let risky = [
        "printf(s);",
        "fprintf(stderr, p->text);",
        "snprintf(buf, sizeof buf, s);",
        "syslog(LOG_ERR, s);",
        "printf(argv[1]);",
    ];
    let harmless = [
        "printf(s, n);",
        "printf(USAGE);",
        "printf(gettext(\"a\"));",
        "printk(KERN_ERR \"a\");",
        "dprintf(\"%d\", n);",
        "static const char t[] = \"a\"; printf(t);",
        "printf(n ? \"a\" : \"b\");",
    ];
    check(134, &risky, &harmless);
}

#[test]
fn allocation_sizes() {
    let risky = [
        "p = malloc(n * sizeof(*p));",
        "p = (struct node *)malloc(sizeof *p * n);",
        "p = realloc(p, (n + 1) * 8);",
        "p = malloc(p->w * p->h + 4);",
        "size_t size = n * 4; p = malloc(size);",
        "if (n == 0 || n <= 1) return 0; p = malloc(n * 4);",
        "for (i = 0; i < 10; i++) p = malloc(n * 4);",
    ];
    let harmless = [
        "p = malloc(COUNT * sizeof(*p));",
        "p = malloc(n + 4 * sizeof(int));",
        "p = malloc(n * sizeof(char));",
        "p = calloc(n, 4);",
        "p = malloc(*s);",
        "if (n > MAX) return -1; p = malloc(n * 4);",
        "if (h && n > SIZE_MAX / h) return -1; p = malloc(n * h);",
        "p = malloc(sizeof(int *));",
        "p = malloc(strlen(s) * 2 + 1);",
        "int m = 16; p = malloc(m * sizeof(*p));",
        "if (__builtin_mul_overflow(n, 4, &m)) return -1; p = malloc(n * 4);",
    ];
    check(190, &risky, &harmless);
}

#[test]
fn use_after_free() {
    let risky = [
        "free(p); return p->id;",
        "free(s); s[0] = 0;",
        "free(s); *s = 0;",
        "free(s); puts(s);",
        "free(s); printf(\"%s\", s);",
        "delete p; p->id++;",
        "free((void *)p); p = p->next;",
        "free(p->name); n = strlen(p->name);",
        "if (n) { free(p); } p->id = 1;",
        "for (; p; p = p->next) free(p);",
        "for (; p; p = p->next) { n++; free(p); }",
        "free(p); if (n) { p->id = 1; }",
    ];
    let harmless = [
        "free(p); p = next; p->id = 1;",
        "free(p); p = malloc(sizeof(*p));",
        "if (n) { free(p); return 0; } p->id = 1;",
        "if (n) free(p); else p->id = 1;",
        "if (n) { free(p); exit(1); } p->id = 1;",
        "free(p->name); p->id = 1;",
        "free(p); make(&p); p->id = 1;",
        "free(p); debug(\"%p\", p);",
        "free(p); COUNT(p);",
        "free(p); list_for_each(p, all) p->id = 1;",
        "switch (n) { case 1: free(p); break; case 2: p->id = 1; }",
        "free(p->name); init(p); puts(p->name);",
        "while (p) { next = p->next; free(p); p = next; }",
        "for (; p; p = p->next) if (n) { free(p); break; }",
        "\n#if A\nfree(p);\n#else\np->id = 1;\n#endif",
        "if (n) free(p); if (n) return 0; p->id = 1;",
    ];
    check(416, &risky, &harmless);
}

#[test]
fn double_free() {
    let risky = [
        "free(p); free(p);",
        "free(p); if (n) { free(p); return 1; }",
        "if (n) { free(p); } free(p);",
        "if (n) { free(p); goto out; } n++; out: free(p);",
        "delete[] s; delete[] s;",
    ];
    let harmless = [
        "free(p); p = NULL; free(p);",
        "if (n) { free(p); return 1; } free(p);",
        "free(a[0]); free(a[1]);",
        "if (n) { free(p); goto out; } free(p); out: return 0;",
        "if (n) { free(p); } else { free(p); }",
        "free(p->a); free(p->b); free(p);",
    ];
    check(415, &risky, &harmless);
}

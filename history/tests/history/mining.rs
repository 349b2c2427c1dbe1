use crate::project::{Project, copier, read};
use vulngate_history::{Miner, Row, Scope};
use vulngate_host::Progress;

fn mine(project: &Project) -> Vec<Row> {
    let repository = project.open();
    let (history, findings) = read(&repository, Scope::default());
    let mut rows =
        Miner::default().rows(&history, &findings.fixes, "demo", &Progress::hidden()).unwrap();
    rows.sort_by_key(|row| (row.commit_date.clone(), row.name.clone(), row.target));
    rows
}

#[test]
fn a_fix_gives_a_pair_and_untouched_functions_of_its_revision() {
    let project = Project::new();
    project.write("a.c", copier("copy", "size") + &copier("near", "1"));
    project.write("tests/t.c", copier("test", "1")).commit("2020-01-01", "Add");
    project.write("a.c", copier("copy", "8") + &copier("near", "1"));
    let fix = project.commit("2020-02-03", "Fix CVE-2020-1234");
    let [after, before, near] = &mine(&project)[..] else { panic!() };
    let expected = Row {
        func: copier("copy", "size").trim().into(),
        target: 1,
        project: "demo".into(),
        commit_id: fix.to_string(),
        commit_date: "2020-02-03".into(),
        path: "a.c".into(),
        name: "copy".into(),
        pair_id: Some(format!("{fix:.16}-0")),
        flaw_lines: vec![4],
        cve: Some("CVE-2020-1234".into()),
    };
    assert_eq!(*before, expected);
    let func = copier("copy", "8").trim().into();
    assert_eq!(*after, Row { func, target: 0, flaw_lines: Vec::new(), ..expected });
    assert_eq!((&*near.name, near.target, &near.pair_id), ("near", 0, &None));
}

#[test]
fn code_that_a_later_fix_changes_is_never_called_sound() {
    let project = Project::new();
    for (date, first, second) in
        [("01", "1", "1"), ("02", "2", "1"), ("03", "3", "1"), ("04", "3", "2")]
    {
        project.write("a.c", copier("first", first) + &copier("second", second));
        project.commit(&format!("2020-01-{date}"), "Fix a double free");
    }
    let rows = mine(&project);
    let labels: Vec<_> =
        rows.iter().map(|row| (&*row.name, row.target, row.pair_id.is_some())).collect();
    let expected = [
        ("first", 1, false),
        ("first", 0, true),
        ("first", 1, true),
        ("second", 0, true),
        ("second", 1, true),
    ];
    assert_eq!(labels, expected);
}

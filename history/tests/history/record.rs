use crate::project::{Project, copier};
use std::path::Path;
use vulngate_history::{ObjectId, Purpose, Record};
use vulngate_host::Progress;

fn record(project: &Project, tip: ObjectId, cache: Option<&Path>) -> Record {
    Record::read(&project.open(), tip, cache, &Progress::hidden()).unwrap()
}

/// A function that is fixed, edited, moved, renamed and edited again, over ten years.
fn long_lived() -> (Project, Vec<ObjectId>) {
    let project = Project::new();
    let mut commits = Vec::new();
    for (date, path, name, limit, message) in [
        ("2010-01-01", "a.c", "copy", "1", "Add"),
        ("2011-01-01", "a.c", "copy", "2", "Fix a buffer overflow"),
        ("2012-01-01", "a.c", "copy", "3", "Copy more"),
        ("2018-01-01", "b.c", "copy", "3", "Move"),
        ("2019-01-01", "b.c", "duplicate", "3", "Rename"),
        ("2020-01-01", "b.c", "duplicate", "4", "Copy more"),
    ] {
        project.git(&["rm", "-q", "--ignore-unmatch", "*.c"]);
        commits.push(project.write(path, copier(name, limit)).commit(date, message));
    }
    (project, commits)
}

#[test]
fn a_function_keeps_its_fixes_and_recent_edits_under_its_present_name() {
    let (project, commits) = long_lived();
    let record = record(&project, commits[5], None);
    let files = record.files();
    let touches = files[&b"b.c"[..]].functions["duplicate"].iter();
    let touches: Vec<_> = touches.map(|touch| (touch.purpose, touch.age.round())).collect();
    assert_eq!(touches, [(Purpose::SecurityFix, 9.0), (Purpose::Other, 0.0)]);
}

#[test]
fn the_cache_changes_nothing_whatever_it_held() {
    let (project, commits) = long_lived();
    let cache = tempfile::tempdir().unwrap();
    for at in [2, 2, 5, 1, 4, 2, 5] {
        let tip = commits[at];
        assert_eq!(record(&project, tip, Some(cache.path())), record(&project, tip, None), "{at}");
    }
    let fresh = record(&project, commits[5], None);
    let file = cache.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let bytes = std::fs::read(&file).unwrap();
    std::fs::write(&file, bstr::ByteSlice::replace(&bytes[..], "duplicate", "triplicat")).unwrap();
    assert_eq!(record(&project, commits[5], Some(cache.path())), fresh);

    // With the commits gone, only the cache can answer.
    std::fs::remove_dir_all(project.path().join(".git/objects")).unwrap();
    std::fs::create_dir(project.path().join(".git/objects")).unwrap();
    assert_eq!(record(&project, commits[5], Some(cache.path())), fresh);
}

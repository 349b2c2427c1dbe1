use crate::project::Project;
use vulngate_history::{GitError, Mode, Repository};

#[test]
fn a_repository_opens_from_any_folder_and_lists_whole_paths() {
    let project = Project::new();
    assert_eq!(project.open().head().unwrap(), None);
    let commit = project.write("a.c", "one").write("lib/b\tc.c", "two").commit("2020-01-01", "Add");
    let repository = Repository::open(&project.path().join("lib")).unwrap();
    assert_eq!(repository.work_tree().unwrap(), project.path().canonicalize().unwrap());
    assert_eq!(repository.resolve(":/Add").unwrap(), Some(commit));
    assert_eq!(repository.resolve("--all").unwrap(), None);
    let tree = repository.tree(commit).unwrap();
    assert_eq!(tree.iter().map(|entry| &entry.path).collect::<Vec<_>>(), ["a.c", "lib/b\tc.c"]);
    assert_eq!(repository.index().unwrap().entries, tree);
    assert_eq!(repository.blob(tree[1].id).unwrap().unwrap(), b"two");

    let bare = Repository::open(&project.path().join(".git")).unwrap();
    assert_eq!((bare.work_tree(), bare.tree(commit).unwrap()), (None, tree));
    let outside = tempfile::tempdir().unwrap();
    assert!(matches!(Repository::open(outside.path()), Err(GitError::NotARepository { .. })));
}

#[test]
fn conflicts_and_submodules_are_told_apart() {
    let project = Project::new();
    let base = project.write("a.c", "base").commit("2020-01-01", "Add");
    let ours = project.write("a.c", "ours").commit("2020-01-02", "Ours");
    project.git(&["checkout", "-q", "-b", "side", "HEAD~"]);
    let theirs = project.write("a.c", "theirs").commit("2020-01-03", "Theirs");
    assert!(!project.try_git("2020-01-04", &["merge", "main"]).status.success());
    project.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{base},sub")]);
    let index = project.open().index().unwrap();
    assert_eq!(index.unmerged, ["a.c"]);
    assert_eq!(index.entries.iter().map(|entry| entry.mode).collect::<Vec<_>>(), [Mode::Submodule]);
    assert_eq!(project.open().merge_base(ours, theirs).unwrap(), Some(base));
}

#[test]
fn a_partial_clone_fetches_nothing_and_no_configured_program_runs() {
    let project = Project::new();
    let commit = project.write("a.c", "one").commit("2020-01-01", "Add");
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", project.path().display());
    project.git(&["clone", "-q", "--no-checkout", "--filter=blob:none", &url, "partial"]);
    let partial = Repository::open(&project.path().join("partial")).unwrap();
    assert_eq!(partial.blob(partial.tree(commit).unwrap()[0].id).unwrap(), None);

    let ran = project.path().join("ran");
    project.git(&["config", "core.fsmonitor", &format!("touch {}; :", ran.display())]);
    project.open().index().unwrap();
    assert!(!ran.exists());
    project.git(&["status"]);
    assert!(ran.exists(), "git itself would have run it");
}

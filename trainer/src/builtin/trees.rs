//! A project's tree at several dates, labelled by the security fixes that came afterwards.

use super::manifest::Project;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::path::Path;
use vulngate_history::{Advisory, Date, Fix, GitError, History, Repository, Role, Scope, Snapshot};
use vulngate_host::Progress;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The years at whose ends the trees are taken.
const YEARS: [i16; 4] = [2013, 2016, 2018, 2020];
/// Nothing later is read.
const LAST_DAY: Date = Date::constant(2022, 12, 31);
/// A tree with fewer functions fixed later says too little to be worth its rows.
const FEWEST_FIXED: usize = 5;
/// How many unfixed functions a tree gives: so many for each fixed one, within these bounds.
const UNFIXED_PER_FIXED: f64 = 4.0;
const UNFIXED: (f64, f64) = (80.0, 1500.0);

/// One function of a tree.
#[derive(Serialize, Deserialize)]
pub(super) struct Function {
    pub code: String,
    /// Whether a later fix changed it.
    pub fixed: bool,
    /// How many of the tree's functions it stands for.
    pub weight: f32,
}

/// Every fixed function of a tree, and a sample of the others.
pub(super) type Tree = Vec<Function>;

/// The trees of a project, or `None` if the clone lacks its revision.
pub(super) fn mine(
    project: Project,
    clone: &Path,
    progress: &Progress,
) -> Result<Option<Vec<Tree>>, GitError> {
    let repository = Repository::open(clone)?;
    let Some(tip) = repository.resolve(project.revision)? else { return Ok(None) };
    let advisory = |commit: &str| Advisory { fix_commit: commit.into(), ..Advisory::default() };
    let advisories: Vec<_> = project.advisories().map(advisory).collect();
    let scope = Scope {
        tip: Some(tip),
        advisories: &advisories,
        until: Some(LAST_DAY),
        ..Scope::default()
    };
    let history = History::read(&repository, scope, progress)?;
    // The doubtful and the wide fixes count too: twice the labels are worth their noise.
    let fixes = history.fixes(progress)?.fixes;
    let mut trees = Vec::new();
    for year in YEARS {
        if let Some(snapshot) = history.snapshot(Date::constant(year, 12, 31), [])? {
            let later = fixes.iter().filter(|fix| fix.time.date().year() > year);
            trees.extend(sample(&label(&snapshot, later)));
        }
    }
    Ok(Some(trees))
}

struct Labelled<'a> {
    name: &'a str,
    code: &'a [u8],
    fixed: bool,
}

/// The product's functions. A fix finds one by its path and name, or by a name that is unique.
fn label<'a>(snapshot: &'a Snapshot, later: impl Iterator<Item = &'a Fix>) -> Vec<Labelled<'a>> {
    let mut fixed_in = FxHashMap::<&str, Vec<_>>::default();
    for edit in later.flat_map(|fix| &fix.functions) {
        fixed_in.entry(&edit.before.name).or_default().push(&edit.before.path);
    }
    let files = snapshot.files.iter().filter(|file| file.role == Role::Product);
    let functions: Vec<_> =
        files.flat_map(|file| file.outline.functions.iter().map(move |one| (file, one))).collect();
    let mut namesakes = FxHashMap::<&str, usize>::default();
    for (_, function) in &functions {
        *namesakes.entry(&function.name).or_default() += 1;
    }
    let labelled = functions.into_iter().map(|(file, function)| {
        let name = &*function.name;
        let is_it = |paths: &Vec<_>| namesakes[name] == 1 || paths.contains(&&file.path);
        Labelled {
            name,
            code: file.outline.code(function),
            fixed: fixed_in.get(name).is_some_and(is_it),
        }
    });
    labelled.collect()
}

/// Long functions are drawn more often, because they are the rivals of the fixed ones. The draw
/// goes by name, so that a project's trees mostly share their sample.
fn sample(functions: &[Labelled<'_>]) -> Option<Tree> {
    let fixed = functions.iter().filter(|function| function.fixed).count();
    let size = |function: &Labelled<'_>| libm::pow(function.code.len() as f64, 0.7);
    let wanted = (UNFIXED_PER_FIXED * fixed as f64).clamp(UNFIXED.0, UNFIXED.1);
    let scale = wanted / functions.iter().map(size).sum::<f64>();
    let drawn = functions.iter().filter_map(|function| {
        let chance = if function.fixed { 1.0 } else { (scale * size(function)).min(1.0) };
        let draw = xxh3_64_with_seed(function.name.as_bytes(), 0) as f64 / u64::MAX as f64;
        (draw <= chance).then(|| Function {
            code: String::from_utf8_lossy(function.code).into(),
            fixed: function.fixed,
            weight: chance.recip() as f32,
        })
    });
    (fixed >= FEWEST_FIXED).then(|| drawn.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_keeps_every_fixed_function_and_weighs_as_much_as_the_tree() {
        let names: Vec<_> = (0..20_000).map(|number| format!("f{number}")).collect();
        let text = [b';'; 2000];
        let functions = names.iter().enumerate().map(|(at, name)| Labelled {
            name,
            code: &text[..200 + at % 1800],
            fixed: at % 50 == 0,
        });
        let functions: Vec<_> = functions.collect();
        let tree = sample(&functions).unwrap();
        assert_eq!(tree.iter().filter(|function| function.fixed).count(), 400);
        assert!(tree.len() < 2200);
        let weight: f32 = tree.iter().map(|function| function.weight).sum();
        assert!((weight / 20_000.0 - 1.0).abs() < 0.08, "{weight}");
        assert!(sample(&functions[..200]).is_none());
    }
}

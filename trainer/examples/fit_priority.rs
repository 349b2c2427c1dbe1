//! Refits the weights of the reading order to the built-in model: see docs/reading-order.md.
//!
//! Takes that model's file, a folder of clones named OWNER+NAME, a table of advisories, and a
//! folder for a cache.

use serde::{Deserialize, Serialize};
use std::path::Path;
use vulngate_history::{Advisory, Date, History, ObjectId, Record, Repository, Scope, Snapshot};
use vulngate_host::Progress;
use vulngate_host::output::write_atomically;
use vulngate_scan::OwnedModel;
use vulngate_scan::priority::LEARNT_UNTIL;
use vulngate_trainer::backtest::priority::{Sample, fit};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each project's address on GitHub, and its last commit before 2023.
const PROJECTS: &str = include_str!("priority-projects.tsv");
const DAYS: [Date; 2] = [Date::constant(2016, 12, 31), Date::constant(2019, 12, 31)];
const WEIGHTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scan/src/priority/weights.tsv");

/// What takes long to learn about a tree, and does not depend on the model.
#[derive(Serialize, Deserialize)]
struct Labels {
    commit: ObjectId,
    /// The path and name of each function that was fixed later, and the fix.
    fixed: Vec<(String, String, ObjectId)>,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [model, clones, advisories, cache] =
        arguments.iter().map(Path::new).collect::<Vec<_>>()[..]
    else {
        return Err("usage: fit_priority MODEL CLONES ADVISORIES CACHE".into());
    };
    let advisories = Advisory::read(advisories)?;
    let model = OwnedModel::read(model)?;
    std::fs::create_dir_all(cache)?;
    let mut samples = Vec::new();
    for (name, revision) in PROJECTS.lines().skip(1).filter_map(|line| line.split_once('\t')) {
        eprintln!("{name}");
        let folder = clones.join(name.replace('/', "+"));
        let bare = folder.join("repo");
        let repository = Repository::open(if bare.is_dir() { &bare } else { &folder })?;
        let path = cache.join(format!("{revision}.json"));
        if !path.exists() {
            let labels = mine(&repository, revision, &advisories)?;
            write_atomically(&path, |out| Ok(serde_json::to_writer(out, &labels)?))?;
        }
        let trees: Vec<Labels> = serde_json::from_slice(&std::fs::read(path)?)?;
        for (number, labels) in trees.iter().enumerate() {
            let cache = cache.join(number.to_string());
            let record =
                Record::read(&repository, labels.commit, Some(&cache), &Progress::hidden())?;
            samples.extend(Sample::new(labelled(&repository, labels)?, &record, &model));
        }
    }
    let weights = fit(&samples).ok_or("no tree has enough fixes")?;
    let fixed: usize = samples.iter().map(Sample::fixed).sum();
    let trees = samples.len();
    write_atomically(WEIGHTS.as_ref(), |out| {
        writeln!(out, "# Written by trainer/examples/fit_priority.rs.")?;
        writeln!(out, "# {trees} trees, in which {fixed} functions were fixed by {LEARNT_UNTIL}.")?;
        write!(out, "{weights}")
    })?;
    Ok(())
}

fn mine(repository: &Repository, revision: &str, advisories: &[Advisory]) -> Result<Vec<Labels>> {
    let tip = Some(repository.resolve(revision)?.ok_or(format!("the clone lacks {revision}"))?);
    let scope = Scope { tip, advisories, until: Some(LEARNT_UNTIL), ..Scope::default() };
    let history = History::read(repository, scope, &Progress::hidden())?;
    let fixes = history.fixes(&Progress::hidden())?.fixes;
    let mut trees = Vec::new();
    for day in DAYS {
        let Some(snapshot) = history.snapshot(day, &fixes)? else { continue };
        let fixed = snapshot.files.iter().flat_map(|file| {
            let functions = file.outline.functions.iter().zip(&file.fixed_by);
            functions.filter_map(|(it, &fix)| Some((file.path.to_string(), it.name.clone(), fix?)))
        });
        trees.push(Labels { commit: snapshot.commit, fixed: fixed.collect() });
    }
    Ok(trees)
}

fn labelled(repository: &Repository, labels: &Labels) -> Result<Snapshot> {
    let mut snapshot = Snapshot::read(repository, labels.commit)?;
    for (path, name, fix) in &labels.fixed {
        for file in snapshot.files.iter_mut().filter(|file| file.path == *path) {
            let functions = file.outline.functions.iter().zip(&mut file.fixed_by);
            functions.filter(|(it, _)| it.name == *name).for_each(|(_, label)| *label = Some(*fix));
        }
    }
    Ok(snapshot)
}

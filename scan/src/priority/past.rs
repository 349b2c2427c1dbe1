//! The signals that the history gives.

use super::census::{Census, FILE, FOLDER, Group};
use super::signal::{Column, Signal};
use crate::file::File;
use libm::{exp2f, expf, log1pf, logf};
use vulngate_history::{FilePast, Purpose, RECENT_YEARS, Touch};

/// The years in which a security fix, and any edit, lose half their weight.
const FIX_HALF_LIFE: f32 = 3.0;
const EDIT_HALF_LIFE: f32 = 1.5;
/// Edits grow more slowly than a function's size, by about this power of it.
const GROWTH: f32 = 0.8;

/// What a reader is told of a function's past.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Story {
    /// The commits that name a vulnerability or a memory-safety fault.
    pub fixes: u16,
    /// The year of the first.
    pub since: i16,
    /// The commits of the last [`RECENT_YEARS`].
    pub edits: u16,
}

impl Story {
    fn new(touches: &[Touch]) -> Self {
        let fixes = || touches.iter().filter(|touch| touch.purpose == Purpose::SecurityFix);
        let recent = touches.iter().filter(|touch| f64::from(touch.age) <= RECENT_YEARS);
        Self {
            fixes: fixes().count().try_into().unwrap_or(u16::MAX),
            since: fixes().map(|touch| touch.time).min().map_or(0, |time| time.date().year()),
            edits: recent.count().try_into().unwrap_or(u16::MAX),
        }
    }
}

/// The signals, and each function's story. Each file comes with its past, if it has one.
pub(super) fn signals(
    census: &Census<'_>,
    files: &[(&File, Option<&FilePast<'_>>)],
) -> (Vec<Column>, Vec<Story>) {
    let touches = files.iter().flat_map(|&(file, past)| {
        let of = move |function| past?.functions.get(file.qualified_name(function));
        file.functions.iter().map(move |function| of(function).map_or(&[][..], Vec::as_slice))
    });
    let touches: Vec<_> = touches.collect();
    let own = |weight: fn(&Touch) -> f32| -> Vec<f32> {
        // A commit that edits many functions says less about each.
        let share = |touch: &Touch| weight(touch) / (touch.functions as f32).sqrt();
        touches.iter().map(|all| log1pf(3.0 * all.iter().map(share).sum::<f32>())).collect()
    };
    let fixes = own(fix_weight);
    let ever_fixed = touches.iter().map(|all| all.iter().any(is_fix).into()).collect();

    let bulk = census.each(|member| expf(GROWTH * member.sketch.size));
    let area = Area { census, files, bulk: &bulk };
    let rate = (census.sum(|at| fixes[at]) + 1.0) / census.sum(|at| bulk[at]);
    let kin = census
        .kin(|at| [fixes[at], rate * bulk[at]], |[found, expected]| surprise(found, expected, 0.5));
    let columns = vec![
        (Signal::EverFixed, ever_fixed),
        (Signal::Edits, own(edit_weight)),
        (Signal::FileEdits, area.surprises(FILE, edit_weight, 0.5)),
        (Signal::FileFixes, area.surprises(FILE, fix_weight, 0.5)),
        (Signal::FolderEdits, area.surprises(FOLDER, edit_weight, 2.0)),
        (Signal::FolderFixes, area.surprises(FOLDER, fix_weight, 2.0)),
        (Signal::KinFixes, kin),
    ];
    (columns, touches.into_iter().map(Story::new).collect())
}

fn is_fix(touch: &Touch) -> bool {
    touch.purpose != Purpose::Other
}

fn fix_weight(touch: &Touch) -> f32 {
    if is_fix(touch) { exp2f(-touch.age / FIX_HALF_LIFE) } else { 0.0 }
}

fn edit_weight(touch: &Touch) -> f32 {
    exp2f(-touch.age / EDIT_HALF_LIFE)
}

/// The logarithm of what was found over what was expected, with `prior` more of each.
fn surprise(found: f32, expected: f32, prior: f32) -> f32 {
    logf((found.max(0.0) + prior) / (expected.max(0.0) + prior))
}

struct Area<'a> {
    census: &'a Census<'a>,
    files: &'a [(&'a File, Option<&'a FilePast<'a>>)],
    /// In proportion to the edits that each function would get by its size alone.
    bulk: &'a [f32],
}

impl Area<'_> {
    /// For each function, how many more commits its file or folder had than its size explains.
    fn surprises(&self, group: Group, weight: fn(&Touch) -> f32, prior: f32) -> Vec<f32> {
        let mut found = vec![0.0; self.files.len()];
        for (members, (_, past)) in self.census.files.iter().zip(self.files) {
            if let (Some(member), Some(past)) = (self.census.members[members.clone()].first(), past)
            {
                let shares =
                    past.touches.iter().map(|touch| weight(touch) / touch.functions as f32);
                found[group(member) as usize] += shares.sum::<f32>();
            }
        }
        let bulk = self.census.sums(group, |at| self.bulk[at]);
        let rate = found.iter().sum::<f32>() / bulk.iter().sum::<f32>();
        self.census.spread(group, |at| surprise(found[at], rate * bulk[at], prior))
    }
}

//! Stratified folds that keep groups together.

use crate::random;
use rand::seq::SliceRandom;

/// The fold of each row. Rows of one group share a fold, and each fold gets as even a share of
/// each class as the groups allow. Groups are numbers below the number of rows.
pub fn stratified(labels: &[bool], groups: &[usize], folds: usize, seed: u64) -> Vec<usize> {
    let mut sizes = vec![[0usize; 2]; labels.len()];
    let mut totals = [0usize; 2];
    for (&label, &group) in labels.iter().zip(groups) {
        sizes[group][usize::from(label)] += 1;
        totals[usize::from(label)] += 1;
    }
    let shares =
        |size: [usize; 2]| [0, 1].map(|class| size[class] as f64 / totals[class].max(1) as f64);
    let mut order: Vec<_> = (0..sizes.len()).filter(|&group| sizes[group] != [0, 0]).collect();
    order.shuffle(&mut random::seeded(seed, "folds"));
    // Groups large enough to unbalance a fold go first. The rest stay in random order.
    order.sort_by_key(|&group| {
        let [safe, vulnerable] = shares(sizes[group]);
        std::cmp::Reverse((safe.max(vulnerable) * 50.0 * folds as f64) as usize)
    });
    let mut filled = vec![[0.0; 2]; folds];
    let mut fold_of_group = vec![0; sizes.len()];
    for group in order {
        let share = shares(sizes[group]);
        // The fold where it adds least to the sum of squared shares; then the emptiest.
        let cost = |fold: usize| {
            let [safe, vulnerable]: [f64; 2] = filled[fold];
            (safe * share[0] + vulnerable * share[1], safe + vulnerable)
        };
        let best =
            (1..folds).fold(0, |best, fold| if cost(fold) < cost(best) { fold } else { best });
        filled[best] = [filled[best][0] + share[0], filled[best][1] + share[1]];
        fold_of_group[group] = best;
    }
    groups.iter().map(|&group| fold_of_group[group]).collect()
}

/// For each key, the place where it first occurs: a group number.
pub(crate) fn group_by<K: std::hash::Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Vec<usize> {
    let mut first = rustc_hash::FxHashMap::default();
    keys.into_iter().enumerate().map(|(row, key)| *first.entry(key).or_insert(row)).collect()
}

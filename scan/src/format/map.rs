//! A map of the tree: folders and their files, with areas in proportion to their lines.

use crate::report::Report;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use streemap::{Rect, squarify};
use vulngate_host::text::{counted, plain};

/// More tiles would be too small to see, so whole folders take their files' place.
const MAX_TILES: usize = 4000;
/// The shape for which tiles are made square.
const PAGE: Rect<f32> = Rect { x: 0.0, y: 0.0, w: 100.0, h: 60.0 };
/// A file is the hotter, the more of these shares of the reading order its best function is within.
const HEAT_SHARES: [f64; 4] = [0.002, 0.01, 0.05, 0.2];

/// A file or a folder.
#[derive(Default)]
pub(super) struct Tile {
    pub label: String,
    path: String,
    lines: usize,
    pub findings: usize,
    /// From 0 to 4.
    pub heat: usize,
    /// The number of a file in it that has findings.
    pub file: Option<usize>,
    /// CSS for its place within its parent.
    pub style: String,
    pub children: Vec<Tile>,
}

impl Tile {
    pub(super) fn title(&self) -> String {
        let lines = counted(self.lines, "line");
        format!("{}: {lines} in functions, {}", self.path, counted(self.findings, "finding"))
    }

    fn of_folder(path: &Path, children: &[Self]) -> Self {
        let path = plain(format!("{}/", Path::new(".").join(path).display()));
        Self {
            label: path.strip_prefix("./").filter(|rest| rest.len() > 1).unwrap_or("./").into(),
            path,
            lines: children.iter().map(|tile| tile.lines).sum(),
            findings: children.iter().map(|tile| tile.findings).sum(),
            heat: children.iter().map(|tile| tile.heat).max().unwrap_or(0),
            file: children.iter().find_map(|tile| tile.file),
            ..Self::default()
        }
    }
}

/// The folders, each with its files.
pub(super) fn folders(report: &Report) -> Vec<Tile> {
    let files = report.files.iter().zip(files(report)).filter(|(_, tile)| tile.lines > 0);
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for (file, tile) in files {
        by_folder
            .entry(file.place.within.parent().unwrap_or(Path::new("")))
            .or_default()
            .push(tile);
    }
    let is_crowded = by_folder.values().map(Vec::len).sum::<usize>() > MAX_TILES;
    let folder = |(path, mut children): (&Path, Vec<Tile>)| {
        if is_crowded {
            children = vec![Tile { label: String::new(), ..Tile::of_folder(path, &children) }];
        }
        let folder = Tile::of_folder(path, &children);
        Tile { children, ..folder }
    };
    let mut folders: Vec<_> = by_folder.into_iter().map(folder).collect();
    lay_out(&mut folders, PAGE);
    folders
}

fn files(report: &Report) -> Vec<Tile> {
    let tile = |path: &Path| Tile {
        label: plain(path.file_name().unwrap_or_default().as_encoded_bytes()),
        path: plain(path.as_os_str().as_encoded_bytes()),
        ..Tile::default()
    };
    let mut tiles: Vec<_> = report.files.iter().map(|file| tile(&file.place.path)).collect();
    for (rank, &id) in report.order.iter().enumerate() {
        let share = rank as f64 / report.order.len() as f64;
        let tile = &mut tiles[id.file as usize];
        tile.lines += report.function(id).lines() as usize;
        tile.heat = tile.heat.max(HEAT_SHARES.iter().filter(|&&within| share < within).count());
    }
    for finding in report.active().filter(|finding| finding.level().is_some()) {
        let file = finding.function.file as usize;
        tiles[file].findings += 1;
        tiles[file].file = Some(file);
    }
    tiles
}

fn lay_out(tiles: &mut [Tile], within: Rect<f32>) {
    tiles.sort_by_key(|tile| Reverse(tile.lines));
    let place = |tile: &mut Tile, at: Rect<f32>| {
        let across = |length: f32| 100.0 * length / within.w;
        let down = |length: f32| 100.0 * length / within.h;
        tile.style = format!(
            "left:{:.2}%;top:{:.2}%;width:{:.2}%;height:{:.2}%",
            across(at.x),
            down(at.y),
            across(at.w),
            down(at.h)
        );
        lay_out(&mut tile.children, Rect::from_size(at.w, at.h));
    };
    if !tiles.is_empty() {
        squarify(within, tiles, |tile| tile.lines as f32, place);
    }
}

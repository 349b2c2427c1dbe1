//! A record's events, gathered under the paths and names that its last commit has.

use super::{Purpose, Record};
use crate::date::Time;
use rustc_hash::FxHashMap;

/// One commit's edit of one function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// When.
    pub time: Time,
    /// How many years before the record's last commit.
    pub age: f32,
    /// What the commit was for.
    pub purpose: Purpose,
    /// How many functions it edited.
    pub functions: u32,
}

/// What has happened to one file, under any of its paths.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FilePast<'r> {
    /// The edits of any function while it was in the file.
    pub touches: Vec<Touch>,
    /// The edits of each function, wherever it was and whatever its name. Overloads share theirs.
    pub functions: FxHashMap<&'r str, Vec<Touch>>,
}

impl Record {
    /// The past of each file that has one, by its path from the repository's top.
    pub fn files(&self) -> FxHashMap<&[u8], FilePast<'_>> {
        let mut files = FxHashMap::<&[u8], FilePast<'_>>::default();
        for event in &self.events {
            for (from, to) in &event.moved_files {
                if let Some(past) = files.remove(&**from) {
                    files.insert(to, past);
                }
            }
            for (from, to) in &event.moved {
                let file = files.get_mut(&*from.path);
                if let Some(touches) = file.and_then(|file| file.functions.remove(&*from.name)) {
                    let file = files.entry(&to.path).or_default();
                    file.functions.entry(&to.name).or_default().extend(touches);
                }
            }
            let touch = Touch {
                time: event.time,
                age: self.time.years_since(event.time) as f32,
                purpose: event.purpose,
                functions: event.edited.len() as u32,
            };
            for function in &event.edited {
                let file = files.entry(&function.path).or_default();
                file.touches.push(touch);
                file.functions.entry(&function.name).or_default().push(touch);
            }
        }
        files
    }
}

//! The shipped models cannot be rebuilt without the clones, so this holds them to their manifest.

use vulngate_core::{BUILTIN_MODEL, Model, TERMS};
use vulngate_trainer::builtin::manifest::{Project, digest};
use vulngate_trainer::fit::recipe::Size;

pub const SHIPPED: [(&[u8], Size); 2] = [
    (BUILTIN_MODEL, Size::Standard),
    (include_bytes!("../../../core/models/small.vgm"), Size::Small),
];

#[test]
fn the_manifest_pins_each_project_once() {
    let is_hash =
        |text: &str, len| text.len() == len && text.bytes().all(|b| b.is_ascii_hexdigit());
    let projects: Vec<_> = Project::all().collect();
    assert_eq!(projects.len() + 1, include_str!("../../manifest.tsv").lines().count());
    assert!(projects.len() >= 60);
    assert!(projects.is_sorted_by(|a, b| a.folder().to_lowercase() < b.folder().to_lowercase()));
    for project in projects {
        assert!(is_hash(project.revision, 40), "{project:?}");
        assert!(project.advisories().all(|commit| is_hash(commit, 12)), "{project:?}");
    }
}

#[test]
fn both_were_made_from_this_manifest_in_one_run() {
    let recipe = format!("builtin manifest={}", digest(Project::all()));
    let training = SHIPPED.map(|(bytes, size)| {
        let contents = *Model::from_bytes(bytes).unwrap().contents();
        assert_eq!(contents.provenance().recipe, recipe.as_bytes(), "stale: see docs/model.md");
        assert_eq!([contents.words.gains.len(), contents.characters.gains.len()], [TERMS; 2]);
        assert!(bytes.len() <= size.max_bytes() && contents.width() == size.width());
        contents.provenance().training.checksum
    });
    assert_eq!(training[0], training[1]);
    let hex: String = training[0].iter().map(|byte| format!("{byte:02x}")).collect();
    assert!(include_str!("../../../docs/model.md").contains(&hex), "the model card is stale");
}

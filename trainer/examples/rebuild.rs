//! Rebuilds the shipped models: see `docs/model.md`.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use vulngate_host::output::write_atomically;
use vulngate_host::{Progress, Step};
use vulngate_trainer::builtin::manifest::Project;
use vulngate_trainer::builtin::{Sources, rebuild};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [primevul, work, out, left_out @ ..] = &arguments[..] else {
        return Err("usage: rebuild PRIMEVUL WORK OUT [OWNER/NAME to leave out]...".into());
    };
    let sources = Sources {
        projects: Project::all().filter(|one| !left_out.contains(&one.repository.into())).collect(),
        clones: work.join("clones"),
        primevul: primevul.clone(),
        cache: work.join("cache"),
    };
    std::fs::create_dir_all(&sources.cache)?;
    for project in &sources.projects {
        let clone = sources.clones.join(project.folder());
        if !clone.exists() {
            let address = format!("https://github.com/{}", project.repository);
            if !Command::new("git")
                .args(["clone", "--bare", &address])
                .arg(clone)
                .status()?
                .success()
            {
                return Err(format!("cannot clone {address}").into());
            }
        }
    }
    let progress = Progress::new(|step| {
        if let Step::Stage { name, .. } = step {
            eprintln!("{name}");
        }
    });
    for (name, bytes) in ["builtin.vgm", "small.vgm"].iter().zip(rebuild(&sources, &progress)?) {
        write_atomically(&out.join(name), |file| file.write_all(&bytes))?;
    }
    Ok(())
}

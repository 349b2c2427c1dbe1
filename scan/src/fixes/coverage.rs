//! What signatures cover and how old they are, so that silence is not read as safety.

use super::project::Project;
use std::fmt;
use vulngate_history::Date;
use vulngate_host::text::counted;

/// The extent of some signatures. It is shown as a phrase.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// How many commits have a signature.
    pub fixes: usize,
    /// The day of each project's newest commit that was read, the oldest first.
    pub days: Vec<Date>,
}

impl Coverage {
    pub(super) fn of<'a>(projects: impl Iterator<Item = (&'a Project, usize)>) -> Self {
        let mut coverage = Self::default();
        for (project, fixes) in projects {
            coverage.fixes += fixes;
            coverage.days.push(project.date());
        }
        coverage.days.sort_unstable();
        coverage
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let projects = counted(self.days.len(), "project");
        write!(formatter, "{} of {projects}", counted(self.fixes, "security fix"))?;
        match &self.days[..] {
            [] => Ok(()),
            [oldest, .., newest] if oldest != newest => {
                write!(formatter, ", each as of a day from {oldest} to {newest}")
            }
            [day, ..] => write!(formatter, ", as of {day}"),
        }
    }
}

use crate::options::{AdvisoryOption, day, note_findings};
use crate::terminal::{counted, json_line, note, progress_bar};
use anyhow::{Context, Result, anyhow};
use std::io::Write;
use std::path::PathBuf;
use vulngate_history::{Advisory, Date, History, Miner, Repository, Scope};
use vulngate_host::output::{Kind, check_output, write_atomically};
use vulngate_host::text::thousands;

const MINED: Kind = Kind { name: "data set that `mine` wrote", beginnings: &[b"{\"func\":"] };

#[derive(clap::Args)]
pub struct Mine {
    /// Git repositories: work trees or bare
    #[arg(required = true, value_name = "REPO")]
    repositories: Vec<PathBuf>,
    /// Where to write the labelled functions, as JSON Lines
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    advisories: AdvisoryOption,
    /// Use only the commits and advisories that were known by the end of this day, in UTC
    #[arg(long, value_name = "DATE", value_parser = day)]
    until: Option<Date>,
}

impl Mine {
    pub fn run(self) -> Result<()> {
        check_output(&self.out, MINED, &self.advisories.advisories)?;
        let advisories = self.advisories.read()?;
        let repositories = self.repositories.iter().map(|path| Repository::open(path));
        let repositories = repositories.collect::<Result<_, _>>()?;

        let mut miner = Miner::default();
        let mine = |out: &mut dyn Write| {
            self.mine(repositories, &advisories, &mut miner, out).map_err(std::io::Error::other)
        };
        write_atomically(&self.out, mine)
            .with_context(|| format!("{} was not written", self.out.display()))?;
        let tally = miner.tally();
        note(format!(
            "wrote {}: {}, {} of them before a fix; left out {}",
            self.out.display(),
            counted(tally.rows, "function"),
            thousands(tally.flawed),
            counted(tally.repeats, "repeat"),
        ));
        Ok(())
    }

    /// One repository at a time, so that memory does not grow with their number.
    fn mine(
        &self,
        repositories: Vec<Repository>,
        advisories: &[Advisory],
        miner: &mut Miner,
        mut out: &mut dyn Write,
    ) -> Result<()> {
        let scope = Scope { advisories, until: self.until, ..Scope::default() };
        let names = Repository::distinct_names(&repositories);
        for (repository, name) in repositories.into_iter().zip(names) {
            let in_project = |error| anyhow!("{name}: {error}");
            let progress = progress_bar();
            let history = History::read(&repository, scope, &progress).map_err(in_project)?;
            let findings = history.fixes(&progress).map_err(in_project)?;
            let rows =
                miner.rows(&history, &findings.fixes, &name, &progress).map_err(in_project)?;
            drop(progress);
            note_findings(&name, &repository, &history, &findings);
            rows.iter().try_for_each(|row| json_line(&mut out, row))?;
        }
        Ok(())
    }
}

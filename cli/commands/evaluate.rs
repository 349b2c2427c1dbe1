use crate::options::{ColumnOptions, ModelOption, ThresholdOptions, list};
use crate::terminal::{HEADING, counted, json_document, note, styled_stdout};
use anyhow::{Result, ensure};
use std::io::{self, Write};
use std::path::PathBuf;
use vulngate_trainer::evaluation::{Evaluation, Figures, LineAccuracy, Metrics, ThresholdRule};

/// The figures that the table shows. `--json` has the rest.
const SHOWN: &[&str] = &[
    "f1",
    "precision",
    "recall",
    "specificity",
    "pr_auc",
    "roc_auc",
    "mcc",
    "brier",
    "ece",
    "vd_s",
];

#[derive(clap::Args)]
pub struct Evaluate {
    /// Labelled functions
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Leave out the rows that this file also has, comments and white space aside
    #[arg(long, value_name = "FILE")]
    without: Vec<PathBuf>,
    /// Labelled functions on which --max-fpr sets the threshold [default: DATA itself]
    #[arg(long, value_name = "FILE", requires = "max_fpr")]
    valid: Vec<PathBuf>,
    /// Print every figure as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threshold: ThresholdOptions,
    #[command(flatten)]
    model: ModelOption,
    #[command(flatten)]
    columns: ColumnOptions,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        let model = self.model.load()?;
        let model = model.indexed();
        let data = self.columns.read(&self.data)?;
        let rows = data.rows_not_in(&self.columns.read(&self.without)?);
        if !self.without.is_empty() {
            note(format!(
                "left out {} also in {}",
                counted(data.rows.len() - rows.len(), "row"),
                list(&self.without)
            ));
        }
        ensure!(!rows.is_empty(), "{}: no rows to evaluate", list(&self.data));
        let lines = LineAccuracy::of(model, &rows);
        let has_both = rows.iter().any(|row| row.vulnerable != rows[0].vulnerable);
        ensure!(
            has_both || lines.is_some(),
            "{}: one class only: all {} are labelled {}",
            list(&self.data),
            counted(rows.len(), "row"),
            u8::from(rows[0].vulnerable)
        );
        let validation = self.columns.read(&self.valid)?;
        let known = match &*self.valid {
            [] => rows.iter().map(|row| row.example()).collect(),
            _ => crate::options::validation_rows(&validation, &self.valid)?,
        };
        let threshold = self.threshold.rule().map(|rule| (rule, &*known));
        let evaluation = has_both.then(|| Evaluation::with_threshold(model, &rows, threshold));
        let mut out = styled_stdout();
        if self.json {
            #[derive(serde::Serialize)]
            struct Report {
                #[serde(flatten)]
                evaluation: Option<Evaluation>,
                flaw_lines: Option<LineAccuracy>,
            }
            json_document(&mut out, &Report { evaluation, flaw_lines: lines })?;
        } else {
            evaluation
                .map(|evaluation| write_table(&mut out, &evaluation, &self.thresholds()))
                .transpose()?;
            lines.map(|lines| write_lines(&mut out, &lines)).transpose()?;
        }
        Ok(out.flush()?)
    }

    /// How the model's threshold and that of length were set.
    fn thresholds(&self) -> String {
        let rows = if self.valid.is_empty() { "these rows".into() } else { list(&self.valid) };
        match self.threshold.rule().unwrap_or_default() {
            ThresholdRule::BestF1 => "Both thresholds were set in training.".into(),
            ThresholdRule::Probability(from) => format!("Both flag from a probability of {from}."),
            ThresholdRule::MaxFalseAlarms(share) => {
                format!("Both flag at most {share} of the safe functions of {rows}.")
            }
        }
    }
}

fn write_table(out: &mut impl Write, evaluation: &Evaluation, thresholds: &str) -> io::Result<()> {
    let Evaluation { rows, vulnerable, model, length, .. } = evaluation;
    let share = 100.0 * *vulnerable as f64 / *rows as f64;
    writeln!(out, "{}, {vulnerable} vulnerable ({share:.1}%)\n", counted(*rows, "function"))?;
    writeln!(out, "{HEADING}{:28}{:26}length alone{HEADING:#}", "", "model")?;
    for shown in SHOWN {
        let Some(at) = Metrics::NAMES.iter().position(|(field, _)| field == shown) else {
            continue;
        };
        let cell = |Figures { metrics, interval, .. }: &Figures| {
            let [value, low, high] =
                [metrics, &interval.low, &interval.high].map(|all| all.values()[at]);
            format!("{value:.4} ({low:.3} to {high:.3})")
        };
        writeln!(out, "{:28}{:26}{}", Metrics::NAMES[at].1, cell(model), cell(length))?;
    }
    let model = &model.triage;
    let length = &length.triage;
    let mut row =
        |name, [model, length]: [f64; 2]| writeln!(out, "{name:28}{model:<26.4}{length:.4}");
    row("ROC-AUC in length bands", [model, length].map(|t| t.roc_auc_within_length_bands))?;
    row("recall in the top 1%", [model, length].map(|t| t.recall_top_1_percent))?;
    row("recall in the top 5%", [model, length].map(|t| t.recall_top_5_percent))?;
    row("recall in the top 10%", [model, length].map(|t| t.recall_top_10_percent))?;
    row("recall at 20% of lines", [model, length].map(|t| t.recall_at_20_percent_of_lines))?;
    if let (Some(model), Some(length)) = (&model.pairs, &length.pairs) {
        row("pairs: both right", [model, length].map(|pairs| pairs.both_right))?;
        row("pairs: both flagged", [model, length].map(|pairs| pairs.both_flagged))?;
        row("pairs: neither flagged", [model, length].map(|pairs| pairs.neither_flagged))?;
        row("pairs: reversed", [model, length].map(|pairs| pairs.reversed))?;
        row("pairs: ordered correctly", [model, length].map(|pairs| pairs.ordered_correctly))?;
    }
    writeln!(
        out,
        "\nIn brackets: 95% bootstrap intervals. Lower is better for Brier, ECE and VD-S"
    )?;
    writeln!(out, "(the share missed at 0.5% false alarms). {thresholds}")
}

fn write_lines(out: &mut impl Write, lines: &LineAccuracy) -> io::Result<()> {
    let functions = counted(lines.functions, "function");
    writeln!(out, "A flaw line is among the top ten, in {functions} of more than ten lines:")?;
    writeln!(
        out,
        "{:28}{:.4}\n{:28}{:.4}",
        "by explanation", lines.explained, "by length of line", lines.longest
    )
}

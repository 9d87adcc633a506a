//! A run's progress on standard error: a table that is redrawn on a terminal, and lines elsewhere.

use std::io::{IsTerminal, Write};

use gatewright_drivers::Observer;
use gatewright_report::tasks;
use gatewright_runner::report::Status;
use gatewright_workflow::Progress;

use crate::console;

/// Lines that have scrolled off the screen cannot be redrawn.
const MOST_ROWS: usize = 20;

#[derive(Default)]
pub struct Board {
    /// The last line of progress for each task.
    known: Vec<String>,
    drawn: usize,
    has_warned: bool,
}

impl Observer for Board {
    /// The line takes the table's place, and the next update draws the table below it.
    fn note(&mut self, line: &str) {
        if self.drawn > 0 {
            self.draw(&[]);
            self.known.clear();
        }
        console::note(line);
    }

    fn progress(&mut self, progress: &Progress) {
        if let Some(warnings) = progress.details.get("warnings").and_then(|all| all.as_array())
            && !std::mem::replace(&mut self.has_warned, true)
        {
            for warning in warnings.iter().filter_map(|warning| warning.as_str()) {
                self.note(&format!("warning: {warning}"));
            }
        }
        let mut all = tasks::read(progress.tasks.as_deref().unwrap_or_default());
        let lines: Vec<String> = all.iter().map(tasks::progress).collect();
        if lines == self.known {
            return;
        }
        if std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|kind| kind != "dumb")
        {
            if all.len() > MOST_ROWS {
                all.sort_by_key(|task| {
                    (
                        task.status != Status::Running,
                        matches!(task.status, Status::Done | Status::Skipped),
                    )
                });
                all.truncate(MOST_ROWS);
            }
            self.draw(&[tasks::rows(&all), progress.summary[..1].to_vec()].concat());
        } else {
            let news = lines
                .iter()
                .enumerate()
                .filter(|&(index, line)| self.known.get(index) != Some(line));
            news.filter(|&(index, _)| {
                !matches!(all[index].status, Status::Pending | Status::Skipped)
            })
            .for_each(|(_, line)| console::note(line));
        }
        self.known = lines;
    }
}

impl Board {
    fn draw(&mut self, rows: &[String]) {
        let colourless =
            anstream::AutoStream::choice(&std::io::stderr()) == anstream::ColorChoice::Never;
        let rows: String = rows.iter().map(|row| if colourless { anstream::adapter::strip_str(row).to_string() } else { row.clone() } + "\n").collect();
        let back =
            if self.drawn == 0 { String::new() } else { format!("\x1b[{}F\x1b[J", self.drawn) };
        // Wrapping is off meanwhile, so that each row is one line in a narrow window too.
        write!(std::io::stderr(), "{back}\x1b[?7l{rows}\x1b[?7h").ok();
        self.drawn = rows.lines().count();
    }
}

impl Drop for Board {
    /// The report that follows has the whole table.
    fn drop(&mut self) {
        if self.drawn > 0 {
            self.draw(&[]);
        }
    }
}

//! Chooses the pieces that the architect is to read, and joins them for the request.

use std::ops::Range;

use gatewright_codemap::{CodeMap, SymbolId};
use gatewright_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::files::{File, Purpose, is_changelog};
use super::pieces::{Piece, cut};
use super::search::{LengthPenalty, Query};
use crate::align::Aligned;
use crate::architect::context::Budget;

/// Only so many files of each purpose are cut into pieces, which bounds the work in a large project.
const MOST_FILES: usize = 300;
/// A file or a class of this size that a spec names is sent whole.
const SMALL_BYTES: usize = 10_000;
/// The tokens of a piece's keys, path and line numbers.
const FRAME: usize = 24;

// Scores are logarithms of the odds that the work changes a piece. The weights of words, names, callers
// and history were fitted to real commits, which scripts/measure_context.py replays.
const NAMED: f64 = 8.0;
const USES_NAMED: f64 = 2.0;

pub(super) struct Quotes<'a> {
    map: &'a CodeMap,
    files: &'a [File<'a>],
    /// By file, then by place.
    pieces: Vec<Piece>,
    /// The pieces of each file of the map.
    of_file: FxHashMap<usize, Range<usize>>,
    costs: Vec<usize>,
    /// Indices into `pieces`, the best for its cost first.
    order: Vec<usize>,
    is_chosen: Vec<bool>,
}

impl<'a> Quotes<'a> {
    pub fn rank(
        map: &'a CodeMap,
        files: &'a [File<'a>],
        query: &Query<'_>,
        aligned: &[Aligned],
    ) -> Self {
        let (mut pieces, mut of_file, mut counts) = (Vec::new(), FxHashMap::default(), [0; 3]);
        for (index, file) in files.iter().enumerate().filter(|(_, file)| !file.text.is_empty()) {
            counts[file.purpose as usize] += 1;
            if counts[file.purpose as usize] <= MOST_FILES || is_changelog(file.path) {
                let first = pieces.len();
                pieces.extend(cut(map, index, file));
                of_file.extend(file.mapped.map(|at| (at, first..pieces.len())));
            }
        }
        let cost =
            |piece: &Piece| FRAME + Budget::cost(&piece.span.of(&files[piece.file].text).into());
        let (costs, is_chosen) = (pieces.iter().map(cost).collect(), vec![false; pieces.len()]);
        let mut quotes = Self { map, files, pieces, of_file, costs, order: Vec::new(), is_chosen };
        let mut worth = quotes.likeness(query);
        for (at, bonus) in quotes.bonuses(aligned).into_iter().enumerate() {
            worth[at] +=
                bonus + files[quotes.pieces[at].file].score - (quotes.costs[at] as f64).ln();
        }
        quotes.share_among_files(&mut worth);
        quotes.order = (0..worth.len()).collect();
        quotes.order.sort_by(|a, b| worth[*b].total_cmp(&worth[*a]));
        quotes
    }

    fn text(&self, piece: &Piece) -> &'a str {
        piece.span.of(&self.files[piece.file].text)
    }

    /// The pieces that overlap `span` of a file of the map.
    fn covering(&self, file: usize, span: Span) -> Range<usize> {
        let all = self.of_file.get(&file).cloned().unwrap_or_default();
        let own = &self.pieces[all.clone()];
        all.start + own.partition_point(|piece| piece.span.end() <= span.start())
            ..all.start + own.partition_point(|piece| piece.span.start() < span.end())
    }

    fn holding_name(&self, id: SymbolId) -> Option<usize> {
        self.covering(id.file(), self.map.symbol(id).name).next()
    }

    /// Each reference, as the pieces that it leads from and to.
    fn links(&self) -> Vec<(usize, usize, SymbolId)> {
        let mut lines: FxHashMap<usize, Vec<Span>> = FxHashMap::default();
        let link = |reference: &gatewright_codemap::Reference| {
            let file =
                Some(reference.file as usize).filter(|file| self.of_file.contains_key(file))?;
            let text = &self.map.files[file].text;
            let lines = lines.entry(file).or_insert_with(|| {
                gatewright_source::text::lines(text, Span::new(0, text.len())).collect()
            });
            let from = self.covering(file, *lines.get(reference.line as usize - 1)?).next()?;
            Some((from, self.holding_name(reference.to)?, reference.to))
                .filter(|(from, to, _)| from != to)
        };
        self.map.references.iter().filter_map(link).collect()
    }

    /// How much each piece reads like the specs, or stands next to one that does.
    fn likeness(&self, query: &Query<'_>) -> Vec<f64> {
        let name = |piece: &Piece| piece.symbol.map_or("", |id| self.map.name(id));
        let owner = |piece: &Piece| {
            let own = |id: SymbolId| {
                let file = &self.map.files[id.file()];
                Some(file.name(file.parent(self.map.symbol(id))?))
            };
            piece.symbol.and_then(own).unwrap_or("")
        };
        let by_text =
            query.scores(self.pieces.iter().map(|piece| self.text(piece)), LengthPenalty(0.2));
        let by_name = query.scores(self.pieces.iter().map(name), LengthPenalty(0.75));
        let by_owner = query.scores(self.pieces.iter().map(owner), LengthPenalty(0.75));
        let mut namesakes: FxHashMap<&str, f64> = FxHashMap::default();
        self.pieces.iter().for_each(|piece| *namesakes.entry(name(piece)).or_default() += 1.0);
        let is_written = |at: usize| {
            let own = name(&self.pieces[at]);
            f64::from(query.has(own)) / namesakes[own].sqrt()
        };
        let alone = |at: usize| (by_text[at] + by_name[at] + is_written(at)) / 3.0;
        let mut by_neighbour = vec![0.0_f64; self.pieces.len()];
        for (from, to, _) in self.links() {
            let is_test = self.pieces[from].purpose == Purpose::Test;
            by_neighbour[to] = by_neighbour[to].max(if is_test { 0.0 } else { 1.6 * alone(from) });
            by_neighbour[from] = by_neighbour[from].max(0.5 * alone(to));
        }
        let total = |at: usize| {
            let by_names = by_name[at]
                + by_owner[at]
                + is_written(at)
                + 0.6 * f64::from(query.has(owner(&self.pieces[at])));
            4.1 * by_text[at] + 1.1 * by_names + by_neighbour[at]
        };
        (0..self.pieces.len()).map(total).collect()
    }

    /// For what the specs name, what uses that, and the newest entries of a changelog.
    fn bonuses(&self, aligned: &[Aligned]) -> Vec<f64> {
        let mut bonuses = vec![0.0_f64; self.pieces.len()];
        let mut raise = |at: usize, bonus: f64| bonuses[at] = bonuses[at].max(bonus);
        for claim in aligned {
            let bonus = NAMED / claim.symbols().count() as f64;
            for id in claim.symbols() {
                let symbol = self.map.symbol(id);
                let is_whole = symbol.kind.is_callable() || symbol.span.len() <= SMALL_BYTES;
                self.covering(id.file(), if is_whole { symbol.span } else { symbol.name })
                    .for_each(|at| raise(at, bonus));
            }
        }
        let named: FxHashSet<SymbolId> = aligned.iter().filter_map(|claim| claim.symbol).collect();
        for (from, ..) in self.links().into_iter().filter(|(.., to)| named.contains(to)) {
            raise(from, USES_NAMED);
        }
        for (at, piece) in self.pieces.iter().enumerate() {
            let (file, is_first) = (&self.files[piece.file], piece.span.start() == 0);
            let is_own_changelog = is_changelog(file.path) && file.path.matches('/').count() <= 1;
            if (file.is_named && (is_first || file.text.len() <= SMALL_BYTES))
                || (is_own_changelog && is_first)
            {
                raise(at, NAMED);
            }
        }
        bonuses
    }

    /// Keeps one long file from taking all the room, and lets each file that a spec names show its best pieces.
    fn share_among_files(&self, worth: &mut [f64]) {
        const SAMPLES: usize = 4;
        let all = Vec::from_iter(0..self.pieces.len());
        for own in all.chunk_by(|a, b| self.pieces[*a].file == self.pieces[*b].file) {
            let (mut own, is_named) = (own.to_vec(), self.files[self.pieces[own[0]].file].is_named);
            own.sort_by(|a, b| worth[*b].total_cmp(&worth[*a]));
            for (rank, at) in own.into_iter().enumerate() {
                let is_sample = is_named && rank < SAMPLES;
                worth[at] += if is_sample { NAMED / 2.0 } else { -0.3 * (rank as f64).ln_1p() };
            }
        }
    }

    /// Takes the best pieces of one purpose that fit into `room`, and gives what they cost.
    pub fn choose(&mut self, purpose: Purpose, room: usize) -> usize {
        let mut spent = 0;
        for &at in &self.order {
            if self.pieces[at].purpose == purpose
                && !self.is_chosen[at]
                && spent + self.costs[at] <= room
            {
                self.is_chosen[at] = true;
                spent += self.costs[at];
            }
        }
        spent
    }

    pub fn shows(&self, id: SymbolId) -> bool {
        self.holding_name(id).is_some_and(|at| self.is_chosen[at])
    }

    /// How many files of this purpose are not there whole, and how many there are.
    pub fn files_cut(&self, purpose: Purpose) -> (usize, usize) {
        let mut shown = vec![0; self.files.len()];
        let chosen = self.pieces.iter().zip(&self.is_chosen).filter(|(_, is_chosen)| **is_chosen);
        chosen.for_each(|(piece, _)| shown[piece.file] += piece.span.len());
        let own = || {
            self.files
                .iter()
                .zip(&shown)
                .filter(|(file, _)| file.purpose == purpose && !file.text.is_empty())
        };
        (own().filter(|(file, shown)| **shown < file.text.len()).count(), own().count())
    }

    /// The chosen pieces, with neighbours joined, and the best file first.
    pub fn to_json(&self, purpose: Purpose) -> Value {
        let chosen: Vec<&Piece> = (self.pieces.iter().zip(&self.is_chosen))
            .filter_map(|(piece, is_chosen)| {
                (*is_chosen && piece.purpose == purpose).then_some(piece)
            })
            .collect();
        let quote = |run: &[&Piece]| {
            let (file, span) =
                (&self.files[run[0].file], run[0].span.join(run[run.len() - 1].span));
            let mut quote = json!({"path": file.path});
            if span.len() < file.text.len() {
                quote["line"] = json!(file.text[..span.start()].matches('\n').count() + 1);
            }
            let holder = run[0].symbol.and_then(|id| {
                let source = &self.map.files[id.file()];
                let outer =
                    source.parent(self.map.symbol(id)).filter(|outer| !span.covers(outer.name))?;
                Some(source.full_name(outer))
            });
            holder.into_iter().for_each(|name| quote["inside"] = name.into());
            quote["code"] = span.of(&file.text).into();
            quote
        };
        chosen
            .chunk_by(|a, b| a.file == b.file && a.span.end() == b.span.start())
            .map(quote)
            .collect()
    }
}

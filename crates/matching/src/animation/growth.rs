//! Joins the frames to a model in the order of confidence, not of time.
//!
//! Where tracking is lost, any other frame may be the next to fit. Its neighbours in time then follow
//! it, so the lost frames are reached from the other side, with a model that has seen more.

use super::{graph::cheapest, scan::Scan, sequence::Sequence, tracking::SURE};

/// How far from the known surface a scan may add to it.
const GROWTH: f32 = 10.0;
/// A frame that failed is tried again when the placed frames have grown by this factor, so each is
/// tried only a few times.
const RETRY: f32 = 1.5;

/// Frames far from the placed ones are tried if no neighbour has this rank: at most so many, spread
/// over the whole time.
const FAIR: f32 = 0.65;
const FAR_FRAMES: usize = 16;

/// For each sample, the cost of a frame that is left out: nothing explained, and some doubt.
const LEFT_OUT: f32 = 1.5;

/// The last attempt to place a frame.
#[derive(Clone, Copy)]
struct Attempt {
    /// How many frames were placed then, and whether one of them was next to this one.
    placed: usize,
    was_adjacent: bool,
    /// Lower is better; infinite if the frame did not fit.
    rank: f32,
}

/// Which frame to try next.
struct Agenda {
    first: usize,
    placed: usize,
    /// For each frame, how many steps away the nearest placed one is.
    gaps: Vec<usize>,
    attempts: Vec<Option<Attempt>>,
}

impl Agenda {
    fn new(frames: usize, first: usize) -> Self {
        let gaps = (0..frames).map(|frame| frame.abs_diff(first)).collect();
        Self { first, placed: 1, gaps, attempts: vec![None; frames] }
    }

    /// The nearest frame that is due, or else the one that did best.
    fn next(&self) -> Option<usize> {
        let open = || (0..self.gaps.len()).filter(|&frame| self.gaps[frame] > 0);
        let rank = |&frame: &usize| self.attempts[frame].map_or(f32::INFINITY, |last| last.rank);
        let best = cheapest(open(), rank).filter(|frame| rank(frame).is_finite());
        let is_stuck = best.is_none_or(|best| rank(&best) > FAIR);
        let stride = self.gaps.len().div_ceil(FAR_FRAMES);
        let is_wanted = |f: usize| self.gaps[f] == 1 || (is_stuck && f.is_multiple_of(stride));
        let due = open().filter(|&frame| is_wanted(frame) && self.is_due(frame));
        due.min_by_key(|&frame| (self.gaps[frame], frame.abs_diff(self.first))).or(best)
    }

    fn is_due(&self, frame: usize) -> bool {
        self.attempts[frame].is_none_or(|last| {
            self.placed as f32 >= RETRY * last.placed as f32 + 1.0
                || (self.gaps[frame] == 1 && !last.was_adjacent)
        })
    }

    /// Records an attempt, and says whether the frame is now to be placed.
    fn admits(&mut self, frame: usize, rank: f32) -> bool {
        let was_adjacent = self.gaps[frame] == 1;
        self.attempts[frame] = Some(Attempt { placed: self.placed, was_adjacent, rank });
        let is_admitted = rank <= SURE || self.next() == Some(frame);
        if is_admitted {
            self.placed += 1;
            (0..).zip(&mut self.gaps).for_each(|(f, gap)| *gap = frame.abs_diff(f).min(*gap));
        }
        is_admitted
    }
}

/// Spreads from the `first` frame. The cost is about how much surface had to be added or went
/// unexplained or doubted, so a limb that was lost and grown twice is paid for.
pub fn grow(scans: &[Scan], first: usize) -> (f32, Sequence<'_>) {
    let mut sequence = Sequence::starting_at(scans, first);
    let mut agenda = Agenda::new(scans.len(), first);
    while let Some(frame) = agenda.next() {
        let model = sequence.model_without(frame, 0.0);
        let found = sequence.follow(&model, frame);
        let rank =
            if found.doubt <= sequence.doubt_limit(frame) { found.rank } else { f32::INFINITY };
        if agenda.admits(frame, rank) {
            sequence.place(&model, frame, &found, GROWTH);
        }
    }
    let unexplained = scans.iter().zip(&sequence.placements).map(|(scan, placement)| {
        let cost =
            placement.as_ref().map_or(LEFT_OUT, |p| p.cost.min(1.0) + p.doubt.unwrap_or(0.0));
        cost * scan.samples.len() as f32
    });
    let first_seen = scans[first].samples.len() as f32;
    (first_seen + unexplained.sum::<f32>() + sequence.size() as f32, sequence)
}

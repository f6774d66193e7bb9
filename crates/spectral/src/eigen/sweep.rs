//! Runs Lanczos at one shift after another until the lowest pairs of a component are all found.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{
    EigenOptions, lanczos,
    orthonormal::Orthonormaliser,
    pencil::Pencil,
    ritz::Goal,
    shift::{Aim, ShiftInvert},
};
use crate::{
    EigenError,
    block::{CHUNK, Row, WIDTH, mapping_meanwhile, padded, reserve},
};

/// The most pairs sought at one shift. Beyond it, a run's dense work outgrows a factorisation.
const SLICE: usize = 200;
/// Runs in a row that may find nothing before the solver gives up.
const MOST_IDLE_RUNS: usize = 4;

/// Eigenvectors of a scaled pencil.
#[derive(Default)]
pub(super) struct Found {
    pub blocks: Vec<Row>,
    /// Which columns of the blocks hold one.
    pub columns: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub count: usize,
    pub tolerance: f64,
    /// Whether to refine each solve.
    pub refine: bool,
    pub seed: u64,
}

/// Room for the first run's basis, to be mapped during the serial steps before it. It is empty if
/// the problem is small or memory is short: [`lowest`] then makes its own.
pub(super) fn early_room(size: usize, options: &EigenOptions) -> Vec<Row> {
    // A component may be held to a tighter tolerance than the whole.
    let (wanted, tolerance) = (options.count.clamp(WIDTH, SLICE), 1e-3 * options.tolerance);
    let mut room = Vec::new();
    if size > CHUNK {
        _ = reserve(&mut room, lanczos::most_blocks(wanted, tolerance, size) * padded(size));
    }
    room
}

/// At least the lowest `request.count` pairs, with none missed among them. `blocks` is empty, but
/// may have room.
pub(super) fn lowest(
    pencil: &Pencil,
    request: Request,
    mut blocks: Vec<Row>,
) -> Result<Found, EigenError> {
    let Request { count, tolerance, refine, seed } = request;
    let mut operator = mapping_meanwhile(&mut blocks, || ShiftInvert::new(pencil, refine))?;
    let mut orthonormaliser = Orthonormaliser::new(pencil, Pcg64Mcg::seed_from_u64(seed));
    let mut found = Found { blocks, columns: Vec::new() };
    let mut values: Vec<f64> = Vec::new();
    let stalled = |found: usize| EigenError::Stalled { found, count, row: pencil.rows[0] as usize };
    let (mut missing, mut idle_runs, mut fell_short) = (count, 0, false);
    // Everything below this has to be found; known once there are `count` values.
    let mut frontier = f64::NEG_INFINITY;
    while missing > 0 {
        let is_only_run = values.is_empty() && count <= SLICE;
        let wanted =
            missing.div_ceil(missing.div_ceil(SLICE)).max(WIDTH).min(pencil.size() - values.len());
        let aim = if fell_short { Aim::BelowLowest } else { Aim::Among(wanted) };
        let jitter = 1.0 + orthonormaliser.random.random_range(-0.01..0.01);
        // Later runs inherit the error of the vectors that they are kept orthogonal to.
        let tolerance = tolerance * if is_only_run { 0.9 } else { 0.1 };
        let first_column = found.blocks.len() / pencil.length() * WIDTH;
        let room = lanczos::most_blocks(wanted, tolerance, pencil.size()) * pencil.length();
        let total = found.blocks.len() + room;
        reserve(&mut found.blocks, total)?;
        let below = operator.aim(aim, &values, jitter);
        let below = below.ok_or(stalled(values.len()))?.min(wanted);

        let scale = largest_magnitude(&values[..values.len().min(count)]);
        let goal = Goal { wanted, below, tolerance, scale };
        let new = lanczos::run(&mut operator, &mut orthonormaliser, &mut found.blocks, goal);
        found.columns.extend(first_column..first_column + new.len());
        values.extend(&new);
        values.sort_by(f64::total_cmp);

        let is_complete = new.len() == wanted;
        let (lower, upper) = new.split_at(new.partition_point(|&value| value < operator.shift));
        fell_short = lower.len() < below || new.is_empty();
        idle_runs = if new.is_empty() { idle_runs + 1 } else { 0 };
        if idle_runs == MOST_IDLE_RUNS {
            return Err(stalled(values.len()));
        }
        if values.len() < count {
            missing = count - values.len();
            continue;
        }

        let scale = largest_magnitude(&values[..count]).max(1e-4 * operator.shift.abs());
        let is_certain = is_complete
            && is_only_run
            && !may_hide_copies(upper, (10.0 * tolerance).max(0.01) * scale);
        // A whole run without a value under the frontier shows that rounding upset the count.
        let was_miscounted = is_complete && frontier.is_finite() && new[0] >= frontier;
        if is_certain || was_miscounted || values.len() == pencil.size() {
            break;
        }
        frontier = values[count - 1] - tolerance * scale;
        missing =
            operator.count_missing(frontier, &values).ok_or(stalled(values.len()))?.min(count);
    }
    Ok(found)
}

/// From a random start, a block finds up to [`WIDTH`] copies of each eigenvalue. So copies can only
/// have been missed where that many values lie close together.
fn may_hide_copies(ascending: &[f64], width: f64) -> bool {
    ascending.windows(WIDTH).any(|run| run[WIDTH - 1] - run[0] <= width)
}

fn largest_magnitude(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| largest.max(value.abs()))
}

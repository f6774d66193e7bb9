use crate::{
    Assignment, Candidates, Error, Pairs,
    error::{check_entries, check_option, check_shape, is_moderate},
    local_search::Selection,
    pairs::Matrix,
};

/// A solver for quadratic assignment. The problem is NP-hard, so none promises the optimum.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Rounds the leading eigenvector. The fastest, and the first to fail among outliers.
    Spectral,
    /// Reweighted random walks, which stay close to one-to-one.
    Rrwm,
    /// Integer projected fixed point, from the uniform start.
    Ipfp,
    /// RRWM, then IPFP, then exchanges of one or two matches until none gains.
    LocalSearch,
}

/// Settings of [`Problem::solve`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    /// The default is [`Method::LocalSearch`].
    pub method: Method,
    /// The most products with `D` in each solver. The default is 50.
    pub iterations: usize,
    /// How often local search shakes its best answer and descends again. The default is 20.
    pub restarts: usize,
    /// For the restarts. The default is 0.
    pub seed: u64,
    /// Matches that add less to the score than this share of what the median match adds are
    /// dropped as outliers. From 0 to 1; the default, 0, keeps them all.
    pub least_support: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::LocalSearch,
            iterations: 50,
            restarts: 20,
            seed: 0,
            least_support: 0.0,
        }
    }
}

/// To maximise `xᵀs + xᵀDx` over the subsets `x` of the candidates that use no node twice.
///
/// Scores may be negative, and a source may stay unmatched. Spectral matching and RRWM are meant
/// for scores that are not negative, and always match all they can.
pub struct Problem<'a> {
    pub(crate) candidates: Candidates,
    pub(crate) scores: Vec<f64>,
    pub(crate) matrix: Matrix<'a>,
}

impl<'a> Problem<'a> {
    /// `scores` is `s`, with an entry for each candidate.
    pub fn new(candidates: Candidates, scores: Vec<f64>, pairs: Pairs<'a>) -> Result<Self, Error> {
        check_shape("scores", (scores.len(), 1), [candidates.pairs().len(), 1])?;
        check_entries("scores", (0..).map(|row| (row, 0)).zip(&scores), is_moderate)?;
        Ok(Self { matrix: Matrix::new(pairs, &candidates)?, candidates, scores })
    }

    /// Finds a subset with a high score, which is its `total`.
    pub fn solve(&self, options: &Options) -> Result<Assignment, Error> {
        let &Options { method, iterations, .. } = options;
        check_options(options)?;
        let chosen = match method {
            Method::Spectral => self.candidates.round(&self.leading_eigenvector(iterations)?)?,
            Method::Rrwm => self.random_walk(iterations)?,
            Method::Ipfp => self.ipfp(self.uniform(), iterations)?,
            Method::LocalSearch => {
                let walked = self.random_walk(iterations)?;
                self.search_from(&self.ipfp(self.indicator(&walked), iterations)?, options)?
            }
        };
        self.finish(chosen, options)
    }

    /// Runs local search from the given target of each source, whatever the options' method.
    pub fn improve(&self, targets: &[Option<u32>], options: &Options) -> Result<Assignment, Error> {
        check_options(options)?;
        self.finish(self.search_from(&self.places(targets)?, options)?, options)
    }

    /// `xᵀs + xᵀDx` for the given target of each source.
    pub fn score(&self, targets: &[Option<u32>]) -> Result<f64, Error> {
        self.total(&self.places(targets)?)
    }

    fn places(&self, targets: &[Option<u32>]) -> Result<Vec<usize>, Error> {
        let sizes = self.candidates.sizes();
        check_shape("matches", (targets.len(), 1), [sizes[0], 1])?;
        let mut is_taken = vec![false; sizes[1]];
        let pairs = targets.iter().zip(0..).filter_map(|(&target, source)| Some([source, target?]));
        let place = |pair: [u32; 2]| {
            let place = self.candidates.find(pair);
            place
                .filter(|_| !std::mem::replace(&mut is_taken[pair[1] as usize], true))
                .ok_or(Error::BadMatch { pair })
        };
        pairs.map(place).collect()
    }

    fn finish(&self, mut chosen: Vec<usize>, options: &Options) -> Result<Assignment, Error> {
        if options.least_support > 0.0 {
            chosen = Selection::new(self, &chosen).without_outliers(options.least_support);
        }
        let mut targets = vec![None; self.candidates.sizes()[0]];
        for [source, target] in chosen.iter().map(|&place| self.candidates.pairs()[place]) {
            targets[source as usize] = Some(target);
        }
        Ok(Assignment { targets, total: self.total(&chosen)? })
    }

    pub(crate) fn total(&self, chosen: &[usize]) -> Result<f64, Error> {
        let row = |(rank, &a): (usize, &usize)| {
            let earlier: f64 = chosen[..rank].iter().map(|&b| self.entry(a, b)).sum();
            let sum = self.scores[a] + self.entry(a, a) + 2.0 * earlier;
            if sum.is_finite() { Ok(sum) } else { Err(Error::NotFinite { candidate: a }) }
        };
        chosen.iter().enumerate().map(row).sum()
    }

    pub(crate) fn entry(&self, a: usize, b: usize) -> f64 {
        self.matrix.entry(&self.candidates, a, b)
    }

    pub(crate) fn times(&self, x: &[f64]) -> Result<Vec<f64>, Error> {
        self.matrix.times(&self.candidates, x)
    }

    /// The centre of the relaxed problem, where no node is used more than once in all.
    pub(crate) fn uniform(&self) -> Vec<f64> {
        let mut uses = self.candidates.sizes().map(|size| vec![0.0; size]);
        for pair in self.candidates.pairs() {
            (0..2).for_each(|side| uses[side][pair[side] as usize] += 1.0);
        }
        let busiest = uses.iter().flatten().copied().fold(1.0, f64::max);
        vec![1.0 / busiest; self.scores.len()]
    }

    pub(crate) fn indicator(&self, chosen: &[usize]) -> Vec<f64> {
        let mut x = vec![0.0; self.scores.len()];
        chosen.iter().for_each(|&place| x[place] = 1.0);
        x
    }
}

fn check_options(options: &Options) -> Result<(), Error> {
    let &Options { iterations, least_support: support, .. } = options;
    check_option("iterations", iterations as f64, iterations > 0, "at least 1")?;
    check_option("least_support", support, (0.0..=1.0).contains(&support), "from 0 to 1")
}

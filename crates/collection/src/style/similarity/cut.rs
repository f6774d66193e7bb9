//! The cheapest way to split a few nodes in two, by a minimum cut.

/// A set of up to 32 nodes, a bit for each.
pub(super) type Nodes = u32;

pub(super) fn members(mut set: Nodes) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(first)
    })
}

/// The smallest subset that has the most `gains`, less `toll` for each of the `links` that leaves
/// it. Links go both ways. Found by shortest augmenting paths: Edmonds and Karp, 1972.
pub(super) fn best_subset(gains: &[f32], links: &[Nodes], toll: f32) -> Nodes {
    let count = gains.len();
    let mut surplus = gains.to_vec();
    let link =
        |edge: usize| if links[edge / count] >> (edge % count) & 1 == 1 { toll } else { 0.0 };
    let mut room: Vec<f32> = (0..count * count).map(link).collect();
    loop {
        let mut queue: Vec<usize> = (0..count).filter(|&node| surplus[node] > 0.0).collect();
        let mut reached = queue.iter().fold(0, |set, node| set | 1 << node);
        let (mut parents, mut next) = ([None; 32], 0);
        let sink = loop {
            let Some(&node) = queue.get(next) else { return reached };
            if surplus[node] < 0.0 {
                break node;
            }
            for other in members(links[node] & !reached).filter(|o| room[node * count + o] > 0.0) {
                (reached, parents[other]) = (reached | 1 << other, Some(node));
                queue.push(other);
            }
            next += 1;
        };
        let path = std::iter::successors(Some(sink), |&node| parents[node]);
        let edges = path.clone().zip(path.clone().skip(1));
        let source = path.last().unwrap_or(sink);
        let spare = edges.clone().map(|(to, from)| room[from * count + to]);
        let flow = spare.fold(surplus[source].min(-surplus[sink]), f32::min);
        for (to, from) in edges {
            room[from * count + to] -= flow;
            room[to * count + from] += flow;
        }
        surplus[source] -= flow;
        surplus[sink] += flow;
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_cut_is_as_good_as_the_best_of_all_subsets() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(0);
        for _ in 0..200 {
            let gains: Vec<f32> = (0..8).map(|_| random.random_range(-1.0..1.0)).collect();
            let mut links = [0; 8];
            for _ in 0..12 {
                let [a, b] = [0; 2].map(|_| random.random_range(0..8));
                links[a] |= 1 << b;
                links[b] |= 1 << a;
            }
            let worth = |set: Nodes| -> f32 {
                members(set).map(|n| gains[n] - 0.3 * (links[n] & !set).count_ones() as f32).sum()
            };
            let best = (0..256).map(worth).fold(0.0, f32::max);
            assert!(worth(best_subset(&gains, &links, 0.3)) > best - 1e-5);
        }
    }
}

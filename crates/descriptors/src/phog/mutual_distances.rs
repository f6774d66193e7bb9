use ndarray::{Array2, ArrayView2};
use shapeprint_mesh::{Mesh, with_simd};

use crate::{Error, error::require};

const LANES: usize = 16;
/// Triangles are taken this many vectors at a time, so that their directions stay in the cache.
const VECTORS: usize = 16;

/// For each triangle, a gradient's direction in its plane, or (0, 0, 1) where there is none. Each
/// has the length of the root of the triangle's share of the area.
type Directions = [[[f32; LANES]; 3]; VECTORS];

/// How far from parallel the gradients of each two functions are: 1 less the mean of |cos| over
/// the surface. This is the mutual distance matrix.
///
/// `functions` has a row for each vertex and a column for each function. Entries lie from 0 to 1,
/// and ignore the functions' scale, offset and sign. Two functions agree on a triangle where both
/// are constant, and disagree where only one is.
pub fn mutual_distances(mesh: &Mesh, functions: ArrayView2<f64>) -> Result<Array2<f32>, Error> {
    let ((rows, count), area) = (functions.dim(), mesh.area());
    require(rows == mesh.positions().len(), "number of rows", rows as f64, "that of the vertices")?;
    functions.iter().try_for_each(|&value| require(value.is_finite(), "value", value, "finite"))?;
    if !area.is_normal() {
        return Err(Error::NoSurface);
    }
    // At a range of 1, no squared gradient overflows or vanishes.
    let range = |column: ndarray::ArrayView1<f64>| {
        column.fold(0.0, |most: f64, v| most.max((v - column[0]).abs()))
    };
    let ranges =
        functions.map_axis(ndarray::Axis(0), range).mapv(|range| range.max(f64::MIN_POSITIVE));
    let functions = (&functions / &ranges).as_standard_layout().into_owned();
    let values = functions.as_slice().expect("the layout is standard");

    let mut agreement = Array2::<f64>::zeros((count, count));
    with_simd(
        #[inline(always)]
        || {
            let mut directions = vec![Directions::default(); count];
            let mut of_triangle = vec![[0.0_f32; 3]; count];
            for batch in mesh.triangles().chunks(LANES * VECTORS) {
                directions.fill(Directions::default());
                for (place, triangle) in batch.iter().enumerate() {
                    let rows = triangle.map(|vertex| &values[vertex as usize * count..][..count]);
                    gradients(mesh, triangle, area, rows, &mut of_triangle);
                    for (all, one) in directions.iter_mut().zip(&of_triangle) {
                        (0..3).for_each(|axis| all[place / LANES][axis][place % LANES] = one[axis]);
                    }
                }
                for (row, first) in directions.iter().enumerate() {
                    for (column, second) in directions[..row].iter().enumerate() {
                        agreement[[row, column]] += f64::from(summed_cosines(first, second));
                    }
                }
            }
        },
    );
    Ok(Array2::from_shape_fn((count, count), |(a, b)| match a == b {
        true => 0.0,
        false => (1.0 - agreement[[a.max(b), a.min(b)]]).clamp(0.0, 1.0) as f32,
    }))
}

#[inline(always)]
fn gradients(
    mesh: &Mesh,
    triangle: &[u32; 3],
    area: f64,
    values: [&[f64]; 3],
    out: &mut [[f32; 3]],
) {
    // The third corner is at (along, across) when the first side runs from (0, 0) to (1, 0).
    let ([a, b, c], own_area) = (mesh.corners(triangle), mesh.area_vector(triangle).norm());
    let base = (b - a).norm_squared().max(f64::MIN_POSITIVE);
    let (along, across) = ((c - a).dot(&(b - a)) / base, 2.0 * own_area / base);
    let length = (own_area / area).sqrt();
    for (((out, a), b), c) in out.iter_mut().zip(values[0]).zip(values[1]).zip(values[2]) {
        let (x, y) = ((b - a) * across, c - a - (b - a) * along);
        let square = x * x + y * y;
        let (scale, flat) =
            if square > 0.0 { (length / square.sqrt(), 0.0) } else { (0.0, length) };
        *out = [(x * scale) as f32, (y * scale) as f32, flat as f32];
    }
}

#[inline(always)]
fn summed_cosines(first: &Directions, second: &Directions) -> f32 {
    let mut sums = [0.0; LANES];
    for ([ax, ay, az], [bx, by, bz]) in first.iter().zip(second) {
        for lane in 0..LANES {
            sums[lane] += (ax[lane] * bx[lane] + ay[lane] * by[lane] + az[lane] * bz[lane]).abs();
        }
    }
    // Left in sight of the final additions, the sums would not be vectorised.
    std::hint::black_box(sums).iter().sum()
}

// All of the network but its matrix products. The state is in floats, and what enters a product is
// in pairs of halves. Compiled at run time, so it includes no header.

typedef unsigned Pair;

__device__ Pair pack(float low, float high) {
  Pair pair;
  asm("cvt.rn.satfinite.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

__device__ float2 unpack_adding(Pair pair, const float *biases) {
  float low, high;
  asm("{ .reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h; }"
      : "=f"(low), "=f"(high) : "r"(pair));
  float2 bias = *(const float2 *)biases;
  return make_float2(low + bias.x, high + bias.y);
}

// Over each group of `lanes` neighbouring threads.
__device__ float sum_over(int lanes, float value) {
  for (int step = 1; step < lanes; step *= 2) value += __shfl_xor_sync(~0u, value, step);
  return value;
}

extern "C" __global__ void to_halves(const float2 *floats, Pair *halves, int pairs) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < pairs) halves[at] = pack(floats[at].x, floats[at].y);
}

// A block for each token. Its taps are four rows and then four columns of the position embedding,
// each with a weight; the class token has a negative first row.
extern "C" __global__ void embed(const unsigned char *pixels, const float2 *taps,
                                 const float2 *offsets_and_gains, const float *class_token,
                                 const float *positions, const float *biases, float *state,
                                 Pair *rows, int length, int padded, int grid, int width) {
  size_t token = blockIdx.x;
  taps += 8 * token;
  bool is_class = taps[0].x < 0;
  auto level = [&](int at) {
    float2 scale = offsets_and_gains[at % 3];
    return is_class || at >= length ? 0.f : (pixels[token * length + at] - scale.x) * scale.y;
  };
  for (int at = 2 * threadIdx.x; at < padded; at += 2 * blockDim.x)
    rows[(token * padded + at) / 2] = pack(level(at), level(at + 1));
  for (int at = threadIdx.x; at < width; at += blockDim.x) {
    float sum = is_class ? class_token[at] : biases[at];
    for (int tap = 0; tap < 16 && !is_class; tap++) {
      float2 row = taps[tap / 4], column = taps[4 + tap % 4];
      sum += row.y * column.y * positions[((int)row.x * grid + (int)column.x) * width + at];
    }
    state[token * width + at] = sum;
  }
}

// A warp for each token. It first adds the biases that the last product left out, if any. Without
// `rows`, the result replaces the state.
extern "C" __global__ void normalise(float2 *state, const float2 *pending, const float2 *gains,
                                     const float2 *biases, Pair *rows, float epsilon, int tokens,
                                     int pairs) {
  size_t token = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (token >= tokens) return;
  int lane = threadIdx.x % 32;
  state += token * pairs;
  float sum = 0, squares = 0;
#pragma unroll 6
  for (int at = lane; at < pairs; at += 32) {
    float2 x = state[at];
    if (pending) state[at] = x = make_float2(x.x + pending[at].x, x.y + pending[at].y);
    sum += x.x + x.y;
  }
  float mean = sum_over(32, sum) / (2 * pairs);
#pragma unroll 6
  for (int at = lane; at < pairs; at += 32) {
    float low = state[at].x - mean, high = state[at].y - mean;
    squares += low * low + high * high;
  }
  float scale = rsqrtf(sum_over(32, squares) / (2 * pairs) + epsilon);
#pragma unroll 6
  for (int at = lane; at < pairs; at += 32) {
    float low = (state[at].x - mean) * scale * gains[at].x + biases[at].x;
    float high = (state[at].y - mean) * scale * gains[at].y + biases[at].y;
    if (rows) rows[token * pairs + at] = pack(low, high);
    else state[at] = make_float2(low, high);
  }
}

__device__ float gelu(float x) { return 0.5f * x * (1 + erff(x * 0.70710678f)); }
__device__ float silu(float x) { return x / (1 + __expf(-x)); }

// Eight values for each thread: GELU, or SwiGLU if there are gates.
extern "C" __global__ void activate(uint4 *hidden, const float *biases, const Pair *gates,
                                    const float *gate_biases, int eights, int width) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= eights) return;
  int column = at % (width / 8) * 8;
  uint4 values = hidden[at];
  Pair *pairs = &values.x;
#pragma unroll
  for (int pair = 0; pair < 4; pair++) {
    float2 x = unpack_adding(pairs[pair], biases + column + 2 * pair);
    if (gates) {
      float2 gate = unpack_adding(gates[4 * at + pair], gate_biases + column + 2 * pair);
      pairs[pair] = pack(silu(gate.x) * x.x, silu(gate.y) * x.y);
    } else {
      pairs[pair] = pack(gelu(x.x), gelu(x.y));
    }
  }
  hidden[at] = values;
}

// sums (16 x 8) += a (16 x 16) times b (16 x 8), spread over a warp.
__device__ void multiply(float (&sums)[4], const Pair (&a)[4], Pair b0, Pair b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

#define LOAD_SQUARES(ORDER, b, row)                                                  \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" ORDER ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])                      \
               : "r"((unsigned)__cvta_generic_to_shared(row)) : "memory")

// Dao et al., "FlashAttention", 2022, for heads of 64. The grid is 64 queries by head by picture,
// and each of four warps has 16 queries. Scores are binary logarithms. The keys' bias is left out,
// since it moves all of a query's scores alike.
extern "C" __global__ void __launch_bounds__(128)
attend(const Pair *projected, const float *biases, const int *starts, const float *log_sizes,
       Pair *rows, int width) {
  // A ninth column keeps the rows on different banks.
  __shared__ uint4 keys[64][9], values[64][9];
  __shared__ float key_biases[64];
  size_t start = starts[blockIdx.z];
  int count = starts[blockIdx.z + 1] - start, head = 64 * blockIdx.y, stride = 3 * width / 2;
  if (64 * blockIdx.x >= count) return;
  int lane = threadIdx.x % 32, first = 64 * blockIdx.x + threadIdx.x / 32 * 16;
  int row = first + lane / 4, column = 2 * (lane % 4);
  projected += start * stride + head / 2;

  Pair queries[4][4];
#pragma unroll
  for (int at = 0; at < 16; at++) {
    int token = min(row + at % 2 * 8, count - 1), axis = at / 2 * 8 + column;
    float2 query = unpack_adding(projected[token * stride + axis / 2], biases + head + axis);
    queries[at / 4][at % 4] = pack(query.x, query.y);
  }
  float sums[8][4] = {}, peaks[2] = {-1e30f, -1e30f}, totals[2] = {};
  for (int tile = 0; tile < count; tile += 64) {
    __syncthreads();
#pragma unroll
    for (int at = threadIdx.x; at < 512; at += 128) {
      const uint4 *token = (const uint4 *)(projected + min(tile + at / 8, count - 1) * stride);
      keys[at / 8][at % 8] = token[width / 8 + at % 8];
      values[at / 8][at % 8] = token[width / 4 + at % 8];
    }
    int key = tile + threadIdx.x;
    if (threadIdx.x < 64) key_biases[threadIdx.x] = key < count ? log_sizes[start + key] : -2e30f;
    __syncthreads();
    if (first >= count) continue;

    float scores[8][4], tops[2] = {peaks[0], peaks[1]};
#pragma unroll
    for (int eight = 0; eight < 8; eight++) {
#pragma unroll
      for (int at = 0; at < 4; at++) scores[eight][at] = key_biases[8 * eight + column + at % 2];
#pragma unroll
      for (int half = 0; half < 2 && tile + 8 * eight < count; half++) {
        Pair b[4];
        LOAD_SQUARES("", b, &keys[8 * eight + lane % 8][4 * half + lane / 8]);
        multiply(scores[eight], queries[2 * half], b[0], b[1]);
        multiply(scores[eight], queries[2 * half + 1], b[2], b[3]);
      }
#pragma unroll
      for (int at = 0; at < 4; at++) tops[at / 2] = fmaxf(tops[at / 2], scores[eight][at]);
    }
#pragma unroll
    for (int own = 0; own < 2; own++) {
      for (int step = 1; step < 4; step *= 2)
        tops[own] = fmaxf(tops[own], __shfl_xor_sync(~0u, tops[own], step));
      float fade = exp2f(peaks[own] - tops[own]);
      peaks[own] = tops[own];
      totals[own] *= fade;
#pragma unroll
      for (int at = 0; at < 16; at++) sums[at / 2][2 * own + at % 2] *= fade;
    }
#pragma unroll
    for (int sixteen = 0; sixteen < 4; sixteen++) {
      if (tile + 16 * sixteen >= count) break;
      Pair weights[4];
#pragma unroll
      for (int at = 0; at < 4; at++) {
        float *pair = &scores[2 * sixteen + at / 2][at % 2 * 2];
        float low = exp2f(pair[0] - peaks[at % 2]), high = exp2f(pair[1] - peaks[at % 2]);
        totals[at % 2] += low + high;
        weights[at] = pack(low, high);
      }
#pragma unroll
      for (int quarter = 0; quarter < 4; quarter++) {
        Pair b[4];
        LOAD_SQUARES(".trans", b, &values[16 * sixteen + lane % 16][2 * quarter + lane / 16]);
        multiply(sums[2 * quarter], weights, b[0], b[1]);
        multiply(sums[2 * quarter + 1], weights, b[2], b[3]);
      }
    }
  }
#pragma unroll
  for (int own = 0; own < 2; own++) {
    float scale = 1 / sum_over(4, totals[own]);
#pragma unroll
    for (int eight = 0; eight < 8 && row + 8 * own < count; eight++) {
      int axis = head + 8 * eight + column;
      const float *bias = biases + 2 * width + axis, *pair = &sums[eight][2 * own];
      rows[((start + row + 8 * own) * width + axis) / 2] =
          pack(pair[0] * scale + bias[0], pair[1] * scale + bias[1]);
    }
  }
}

// Times Spectra's shift-invert Lanczos on a matrix that jobs/eigen.py wrote.
// Usage: spectra STEM PAIRS BASIS TOLERANCE SHIFT ROUNDS.
// Prints the seconds and the factor's entries; writes the values and vectors to STEM.pairs.

#include <Eigen/SparseCholesky>
#include <Spectra/SymEigsShiftSolver.h>

#include <chrono>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

using Sparse = Eigen::SparseMatrix<double>;

// A Cholesky factor, which is faster than the LU of Spectra's own SparseSymShiftSolve.
struct ShiftSolve {
    using Scalar = double;
    const Sparse& matrix;
    Eigen::SimplicialLDLT<Sparse> factor;

    Eigen::Index rows() const { return matrix.rows(); }
    Eigen::Index cols() const { return matrix.cols(); }
    void set_shift(double shift) { factor.setShift(-shift).compute(matrix); }
    void perform_op(const double* in, double* out) const {
        Eigen::Map<Eigen::VectorXd>(out, rows()) =
            factor.solve(Eigen::Map<const Eigen::VectorXd>(in, rows()));
    }
};

template <typename T> std::vector<T> read(const std::string& path) {
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    std::vector<T> items(file.tellg() / sizeof(T));
    file.seekg(0).read(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
    return items;
}

int main(int, char** arguments) {
    const std::string stem = arguments[1];
    const int pairs = std::stoi(arguments[2]), basis = std::stoi(arguments[3]);
    const double tolerance = std::stod(arguments[4]), shift = std::stod(arguments[5]);
    auto starts = read<int>(stem + ".starts"), rows = read<int>(stem + ".rows");
    auto values = read<double>(stem + ".values");
    const int size = starts.size() - 1;
    const Sparse matrix =
        Eigen::Map<Sparse>(size, size, values.size(), starts.data(), rows.data(), values.data());

    double best = 1e300;
    long entries = 0;
    Eigen::VectorXd eigenvalues;
    Eigen::MatrixXd vectors;
    for (int round = std::stoi(arguments[6]); round > 0; --round) {
        const auto start = std::chrono::steady_clock::now();
        ShiftSolve operation{matrix, {}};
        Spectra::SymEigsShiftSolver<ShiftSolve> solver(operation, pairs, basis, shift);
        solver.init();
        solver.compute(Spectra::SortRule::LargestMagn, 1000, tolerance,
                       Spectra::SortRule::SmallestAlge);
        if (solver.info() != Spectra::CompInfo::Successful) return 1;
        eigenvalues = solver.eigenvalues();
        vectors = solver.eigenvectors();
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        best = std::min(best, taken.count());
        entries = operation.factor.matrixL().nestedExpression().nonZeros();
    }
    std::ofstream file(stem + ".pairs", std::ios::binary);
    file.write(reinterpret_cast<const char*>(eigenvalues.data()), eigenvalues.size() * 8);
    file.write(reinterpret_cast<const char*>(vectors.data()), vectors.size() * 8);
    std::cout << best << " " << entries << "\n";
}

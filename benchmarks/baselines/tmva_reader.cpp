// Scores rows of float32 with TMVA::Reader, and prints the seconds that the scoring took.
// Usage: tmva_reader WEIGHTS.xml INPUTS.f32 SCORES.f64 VARIABLE...
#include <TMVA/MethodBase.h>
#include <TMVA/Reader.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
  std::vector<float> row(argc - 4), inputs(std::filesystem::file_size(argv[2]) / sizeof(float));
  std::ifstream(argv[2]).read(reinterpret_cast<char*>(inputs.data()),
                              inputs.size() * sizeof(float));
  TMVA::Reader reader("Silent");
  for (std::size_t i = 0; i < row.size(); ++i) reader.AddVariable(argv[4 + i], &row[i]);
  auto* method = dynamic_cast<TMVA::MethodBase*>(reader.BookMVA("BDT", argv[1]));

  std::vector<double> scores(inputs.size() / row.size());
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t i = 0; i < scores.size(); ++i) {
    std::copy_n(&inputs[i * row.size()], row.size(), row.begin());
    scores[i] = reader.EvaluateMVA(method);
  }
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << "\n";
  std::ofstream(argv[3]).write(reinterpret_cast<char*>(scores.data()),
                               scores.size() * sizeof(double));
}

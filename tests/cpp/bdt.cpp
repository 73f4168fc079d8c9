// Changes the attributes and the nesting of TMVA's XML.
#include "tagger/bdt.hpp"

#include <fstream>
#include <sstream>

#include "fuzzing.hpp"

namespace fuzzing {

void bdt(Run& run) {
  std::ostringstream stream;
  stream << std::ifstream(run.seed_file).rdbuf();
  for (int round = 0; round < run.rounds; ++round) {
    std::string xml = stream.str();
    const auto next = [&](std::string_view text) {
      const std::size_t found = xml.find(text, run.below(xml.size()));
      return (found == xml.npos ? xml.find(text) : found) + text.size();
    };
    if (const std::size_t how = run.below(8); how == 0) {
      xml.erase(run.below(xml.size()), run.below(400));
    } else if (how == 1) {  // A chain of nodes, about as deep as is allowed.
      std::string chain = R"(<Node pos="l" nType="1"/>)";
      for (std::size_t depth = 20 + run.below(15); depth > 0; --depth) {
        chain = R"(<Node pos="l" nType="0" cType="1" IVar="0" Cut="1">)" + chain +
                R"(<Node pos="r" nType="-1"/></Node>)";
      }
      xml.insert(xml.find('>', next("<BinaryTree")) + 1, chain);
    } else {
      const std::size_t at = next(run.one_of(
          {"IVar=\"", "Cut=\"", "nType=\"", "cType=\"", "pos=\"", "boostWeight=\"", "NTrees=\""}));
      xml.replace(at, xml.find('"', at) - at,
                  run.one_of<std::string>({std::to_string(run.awkward(3)), "nan", "inf", "1e308",
                                           "-1e-320", "65535", "", "l", "r"}));
    }
    std::ofstream(run.scratch_file) << xml;
    run.attempt([&] {
      const auto loaded = toptag::Bdt::load(run.scratch_file);
      std::vector<float> scores(70), inputs(scores.size() * loaded.inputs.size());
      for (float& input : inputs) input = run.below(3000) / 10.0 - 50;
      loaded.forest.score(inputs, scores);
      for (const float score : scores) require(std::abs(score) < 2.001, "a score is out of range");
    });
  }
}

}  // namespace fuzzing

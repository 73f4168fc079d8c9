#include "tagger/bdt.hpp"

#include <charconv>
#include <pugixml.hpp>
#include <string_view>

#include "toptag/error.hpp"

namespace toptag {
namespace {

constexpr std::size_t max_xml_bytes = 256 << 20;

// from_chars ignores the locale, and rounds to float once, as TMVA's reader does.
template <class T>
T number(pugi::xml_node node, const char* name) {
  const std::string_view text = node.attribute(name).value();
  T value{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc{} || end != text.data() + text.size()) {
    throw Error(std::string("a ") + node.name() + " has no valid " + name);
  }
  return value;
}

int add_node(pugi::xml_node xml, int depth, std::vector<Forest::Node>& nodes) {
  if (depth > Forest::max_depth) throw Error("a tree is deeper than 30");
  const int index = nodes.size(), type = number<int>(xml, "nType");
  nodes.push_back({.signal = type > 0});
  if (type != 0) return index;
  if (xml.attribute("NCoef").as_int() != 0) throw Error("it uses Fisher cuts");
  const int left = add_node(xml.find_child_by_attribute("Node", "pos", "l"), depth + 1, nodes);
  const int right = add_node(xml.find_child_by_attribute("Node", "pos", "r"), depth + 1, nodes);
  const bool right_is_above = number<int>(xml, "cType") != 0;
  nodes[index] = {number<std::uint16_t>(xml, "IVar"), number<float>(xml, "Cut"),
                  right_is_above ? left : right, right_is_above ? right : left};
  return index;
}

void check_method(pugi::xml_node method) {
  if (!std::string_view(method.attribute("Method").value()).starts_with("BDT::")) {
    throw Error("it holds no BDT");
  }
  for (const auto& [name, needed] : {std::pair{"BoostType", "AdaBoost"},
                                     {"UseYesNoLeaf", "True"},
                                     {"DoPreselection", "False"},
                                     {"VarTransform", "None"}}) {
    const auto option = method.child("Options").find_child_by_attribute("Option", "name", name);
    if (std::string_view(option.child_value()) != needed) {
      throw Error(std::string("its ") + name + " is not " + needed);
    }
  }
  if (number<int>(method.child("Weights"), "AnalysisType") != 0) throw Error("it is no classifier");
}

Bdt from_document(const pugi::xml_document& document, const pugi::xml_parse_result& parsed) {
  if (!parsed) throw Error(parsed.description());
  const pugi::xml_node method = document.child("MethodSetup");
  check_method(method);

  std::vector<std::string> inputs;
  for (const auto variable : method.child("Variables").children("Variable")) {
    inputs.emplace_back(variable.attribute("Expression").value());
  }
  std::vector<Forest::Tree> trees;
  for (const auto tree : method.child("Weights").children("BinaryTree")) {
    trees.push_back({number<double>(tree, "boostWeight"), {}});
    add_node(tree.child("Node"), 0, trees.back().nodes);
  }
  if (trees.size() != number<std::size_t>(method.child("Weights"), "NTrees")) {
    throw Error("trees are missing");
  }
  return {inputs, Forest(trees, inputs.size())};
}

template <class Load>
Bdt checked(const std::filesystem::path& origin, Load load) {
  try {
    pugi::xml_document document;
    return from_document(document, load(document));
  } catch (const Error& problem) {
    throw Error(origin, std::string("cannot be used as a BDT (") + problem.what() +
                            "). Give the intact weights file of a TMVA AdaBoost classifier.");
  }
}

void check_size(std::size_t bytes) {
  if (bytes > max_xml_bytes) throw Error("it is larger than 256 MB");
}

}  // namespace

Bdt Bdt::load(const std::filesystem::path& xml) {
  return checked(xml, [&](pugi::xml_document& document) {
    std::error_code failure;
    const auto bytes = std::filesystem::file_size(xml, failure);
    if (failure) throw Error(failure.message());
    check_size(bytes);
    return document.load_file(xml.c_str());
  });
}

Bdt Bdt::parse(std::string_view xml, const std::filesystem::path& origin) {
  return checked(origin, [&](pugi::xml_document& document) {
    check_size(xml.size());
    return document.load_buffer(xml.data(), xml.size());
  });
}

}  // namespace toptag

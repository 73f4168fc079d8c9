// Jets that come as arrays, and their way into a jet file.
#include <TTree.h>

#include "conversion.hpp"
#include "formats/jet_batch.hpp"
#include "jobs/jet_file_writer.hpp"
#include "jobs/rows.hpp"
#include "toptag/event.hpp"

namespace toptag {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t jets_between_signals = 1024;

template <class T>
using InNumpy = std::conditional_t<std::is_same_v<T, Flag>, bool, T>;

py::dict to_numpy(const Table& table) {
  py::dict arrays;
  for (const Column& column : table.columns) {
    arrays[column.name.c_str()] = std::visit(
        []<class T>(const std::vector<T>& values) {
          return py::array(py::dtype::of<InNumpy<T>>(), values.size(), values.data());
        },
        column.values);
  }
  return arrays;
}

/// Copies `array` into the alternative of its own type, if there is one.
template <class... T>
bool assign(std::variant<std::vector<T>...>& values, py::handle array) {
  const auto assign_as = [&]<class Value>() {
    if (!py::isinstance<py::array_t<InNumpy<Value>>>(array)) return false;
    const auto plain = array.cast<Array<InNumpy<Value>>>();
    const auto* first = reinterpret_cast<const Value*>(plain.data());
    values = std::vector<Value>(first, first + plain.size());
    return true;
  };
  return (assign_as.template operator()<T>() || ...);
}

/// From tuples of a name, the name of its counter or "", and the values.
Table to_table(py::handle columns) {
  Table table;
  for (const py::handle each : columns) {
    const auto [name, counter, array] =
        each.cast<std::tuple<std::string, std::string, py::array>>();
    if (!assign(table.columns.emplace_back(name, counter).values, array)) {
      throw py::type_error("No jet file holds the type of " + name);
    }
  }
  return table;
}

/// A jet file's columns for jets that are given by their constituents and b-jets.
py::dict make_jets(const JetBatch& lists, const JetDefinition& definition,
                   const Array<std::int64_t>& entries) {
  Table table;
  {
    const py::gil_scoped_release no_gil;
    std::vector<Jet> jets;
    for (std::size_t row = 0; row < lists.size(); ++row) {
      if ((row + 1) % jets_between_signals == 0) {
        const py::gil_scoped_acquire gil;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      }
      try {
        jets.push_back(make_jet(lists.jet(row).constituents, lists.view(),
                                lists.list<Momentum>(bjets_name, row), lists.radius()));
      } catch (const Error& problem) {
        throw Error("Jet " + std::to_string(entries.at(row)) +
                    " cannot be built: " + problem.what() + ". Remove it.");
      }
    }
    std::vector<const Jet*> pointers;
    for (const Jet& jet : jets) pointers.push_back(&jet);
    add_jet_columns(table, pointers, definition);
  }
  return to_numpy(table);
}

/// `blocks` yields the name of a tree with some of its rows. `describe` then gives the record.
std::string write_jets(const fs::path& output, const py::iterable& blocks,
                       const py::function& describe) {
  JetFileWriter writer(output);
  for (const py::handle block : blocks) {
    const auto [tree, columns] = block.cast<std::pair<std::string, py::list>>();
    const Table table = to_table(columns);
    const py::gil_scoped_release no_gil;
    writer.fill(tree, table);
  }
  return writer.commit(Json::parse(describe().cast<std::string>()));
}

/// False unless the ROOT file has a `tree` with this branch, or an RNTuple of that name.
bool may_have_branch(const fs::path& path, const char* tree, const char* branch) {
  const auto file = RootFile::open(std::make_shared<Source>(InputName{.path = path}, CheckIn{}));
  const StoredObject* found = find_object(file->objects(), tree);
  if (!found || !found->is_tree()) return false;
  return found->is_ntuple() || file->load<TTree>(*found).GetBranch(branch);
}

}  // namespace

void bind_arrays(py::module_& module) {
  module.def("make_jets", make_jets);
  module.def("no_tops", [] { return to_numpy(top_table({})); });
  module.def("kind_of", py::vectorize([](int pid, int charge) -> std::int8_t {
               return kind_of(pid, charge);
             }));
  module.def("write_jets", write_jets);
  module.def("may_have_branch", may_have_branch);
}

}  // namespace toptag

#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace toptag {

/// A bool that a vector stores as a byte.
enum class Flag : bool {};

struct Column {
  std::string name;
  /// For a column of lists, stored end to end: the earlier column that holds their lengths.
  std::string counter;
  std::variant<std::vector<Flag>, std::vector<std::int8_t>, std::vector<std::int32_t>,
               std::vector<std::int64_t>, std::vector<std::uint64_t>, std::vector<float>,
               std::vector<double>>
      values;
};

/// Columns on their way to a tree or to NumPy.
struct Table {
  std::vector<Column> columns;

  /// Adds a column of `field(row)` for each of the rows.
  template <class Rows, class Field>
  void add(const std::string& name, const Rows& rows, Field field) {
    using Value = std::remove_cvref_t<std::invoke_result_t<Field, decltype(*rows.begin())>>;
    std::vector<std::conditional_t<std::is_same_v<Value, bool>, Flag, Value>> values;
    values.reserve(rows.size());
    for (const auto& row : rows) {
      values.push_back(static_cast<decltype(values)::value_type>(std::invoke(field, row)));
    }
    columns.push_back({name, "", std::move(values)});
  }

  /// Adds a column of lists, whose `items` lie end to end.
  template <class Items, class Field>
  void add_lists(const std::string& name, const std::string& counter, const Items& items,
                 Field field) {
    add(name, items, field);
    columns.back().counter = counter;
  }
};

}  // namespace toptag

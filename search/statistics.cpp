// Summaries of a graph of instances, and its export to other tools.
#include "search/statistics.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

namespace rtlcc::search {
namespace {

template <class Visit>
void for_each_edge(const Graph& graph, State from, const Visit& visit) {
  for (std::size_t phase = 0; phase < graph.letters.size(); ++phase) {
    if (graph.nodes[from].active >> phase & 1) visit(phase, graph.successor(from, phase));
  }
}

void count_interactions(std::vector<Interaction>& row, PhaseMask before, PhaseMask after) {
  for (std::size_t other = 0; other < row.size(); ++other) {
    const bool is_active = after >> other & 1;
    if (before >> other & 1) {
      ++row[other].active_before;
      row[other].disabled += !is_active;
    } else {
      ++row[other].dormant_before;
      row[other].enabled += is_active;
    }
  }
}

std::string cost_text(Cost cost) { return cost == kNoCost ? "" : fmt::format("{:.0f}", cost); }

std::string graphviz_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out + '"';
}

}  // namespace

std::string csv_string(std::string_view text) {
  std::string out = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  return out + '"';
}

Statistics statistics_of(const Graph& graph) {
  Statistics found;
  found.interactions.assign(graph.letters.size(), std::vector<Interaction>(graph.letters.size()));
  for (const State state : graph.states()) {
    const Node& node = graph.nodes[state];
    found.depth = std::max<int>(found.depth, node.depth);
    if (node.cost < (found.best.valid() ? graph.nodes[found.best].cost : kNoCost))
      found.best = state;
    for_each_edge(graph, state, [&](std::size_t phase, State to) {
      if (to >= graph.expanded) return;
      count_interactions(found.interactions[phase], node.active, graph.nodes[to].active);
    });
    if (!graph.is_leaf(state)) continue;
    ++found.leaves;
    if (node.cost == kNoCost) continue;
    found.best_leaf = std::min(found.best_leaf, node.cost);
    if (found.worst_leaf == kNoCost || node.cost > found.worst_leaf) found.worst_leaf = node.cost;
  }
  return found;
}

void write_graphviz(std::ostream& out, std::string_view function, const Graph& graph) {
  const State best = statistics_of(graph).best;
  out << "digraph " << graphviz_string(function) << " {\n";
  for (const State state : graph.states()) {
    out << fmt::format("  {0} [label=\"#{0}\\n{1}\"{2}{3}];\n", std::uint32_t{state},
                       cost_text(graph.nodes[state].cost), graph.is_leaf(state) ? " shape=box" : "",
                       state == best             ? " style=filled"
                       : state >= graph.expanded ? " style=dashed"
                                                 : "");
    for_each_edge(graph, state, [&](std::size_t phase, State to) {
      out << "  " << state << " -> " << to << " [label=" << graph.letters[phase] << "];\n";
    });
  }
  out << "}\n";
}

void write_csv_header(std::ostream& out) {
  out << "file,function,instance,depth,sequence,cost,leaf,successors\n";
}

void write_csv(std::ostream& out, std::string_view file, std::string_view function,
               const Graph& graph) {
  const std::string names = csv_string(file) + ',' + csv_string(function);
  for (const State state : graph.states()) {
    const Node& node = graph.nodes[state];
    std::string successors;
    for_each_edge(graph, state, [&](std::size_t phase, State to) {
      if (!successors.empty()) successors += ' ';
      successors += fmt::format("{}:{}", graph.letters[phase], std::uint32_t{to});
    });
    const char* leaf = state >= graph.expanded ? "" : graph.is_leaf(state) ? "1" : "0";
    out << fmt::format("{},{},{},{},{},{},{}\n", names, std::uint32_t{state}, node.depth,
                       graph.sequence_to(state), cost_text(node.cost), leaf, successors);
  }
}

}  // namespace rtlcc::search

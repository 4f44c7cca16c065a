#include "parse/prescan.h"

#include <algorithm>
#include <utility>

#include "parse/characters.h"
#include "parse/classify.h"
#include "parse/fixed_form.h"
#include "parse/line_form.h"
#include "parse/line_reader.h"
#include "parse/messages.h"
#include "parse/tokenize.h"

namespace cuf2cu::syntax {
namespace {

/// The file that a Fortran `include` line names, or nothing for any other line.
std::string_view included_name(std::string_view code) {
  constexpr std::string_view kInclude = "include";
  if (!has_at(code, 0, kInclude)) return {};
  const std::size_t open = skip_blanks(code, kInclude.size());
  const std::size_t end = text_constant_end(code, open);
  if (!is_quote(peek(code, open)) || end > code.size()) return {};
  const char after = peek(code, skip_blanks(code, end));
  return after == '\0' || after == '!' ? code.substr(open + 1, end - open - 2) : std::string_view();
}

/// Joins physical lines into logical ones, and cuts those into statements.
class Prescanner {
 public:
  Prescanner(SourceSet& sources, const PrescanOptions& options, Diagnostics& diagnostics)
      : options_(options),
        diagnostics_(diagnostics),
        macros_(sources, diagnostics),
        reader_(sources, options, macros_, diagnostics, [this] {
          if (quote_ == '\0') expand_joined();
        }) {}

  Prescanned run(std::uint32_t file, std::string_view text) {
    result_.statements.reserve(std::min<std::size_t>(std::count(text.begin(), text.end(), '\n'), kMaxStatements));
    try {
      reader_.open(file);
      while (const std::optional<Line> line = reader_.next()) read(*line);
      finish();
    } catch (const AbandonFile&) {
      result_.statements.clear();
    }
    result_.final_comments = comments_before_ + held_comments_;
    result_.included_paths = reader_.included_paths();
    return std::move(result_);
  }

 private:
  void read(Line line) {
    MappedText shaped;
    const bool reshaped =
        reader_.expands_macros() && quote_ == '\0' && macros_.expand_line_shapers(line.text, line.where, shaped);
    if (reshaped) line.text = shaped.text();
    LineForm form = line_form(line.text, options_, continued_ && kind_ == LineKind::Compiler);
    // Columns are counted after preprocessing.
    if (form.kind != LineKind::Comment && form.end < line.text.size() && reader_.expands_macros() && quote_ == '\0')
      form.end = std::min(line.text.size(), form.end + macros_.shrinkage(line.text.substr(form.begin), line.where));
    if (form.kind == LineKind::Comment) {
      hold_comment(line.text, form.begin);
    } else if (!join(line, form)) {
      return;
    }
    if (kind_ == LineKind::Comment || options_.fixed_form) return;
    const bool first = verbatim_.empty();
    as_written_ = as_written_ && !reshaped && !form.has_sentinel && (first || line.undisturbed);
    verbatim_.append(line.text) += '\n';
    if (!continued_) finish();
  }

  void hold_comment(std::string_view line, std::size_t mark) {
    if (mark < line.size()) {
      held_comments_.append(line.substr(0, std::min(mark, skip_blanks(line)))) += '!';
      held_comments_ += trim_end(line.substr(mark + 1));
    }
    held_comments_ += '\n';
  }

  void add_comment(std::string_view comment) {
    if (comment.empty()) return;
    if (!comment_.empty()) comment_ += ' ';
    comment_ += comment;
  }

  /// Adds a line of code to the logical line, or starts a new one. Tells whether it did, rather than include a file.
  bool join(const Line& line, const LineForm& form) {
    const std::string_view text = line.text.substr(0, form.end);
    std::size_t at = skip_blanks(text, form.begin);
    const bool same_kind = form.kind == kind_ || (kind_ == LineKind::Cuf && form.kind == LineKind::Code && continued_);
    if (same_kind && (continued_ || form.continuation)) {
      at = resume(text, form, at);
    } else {
      finish();
      if (form.kind == LineKind::Code && include(text.substr(at), shifted(line.where, at))) return false;
      start(line, form, at);
      if (peek(text, at) == '&' && !options_.fixed_form) {
        as_written_ = false;  // the line before was conditional, and is absent
        ++at;
      }
    }
    append_code(text, at, line.where, form.padding);
    return true;
  }

  bool include(std::string_view code, Location where) {
    const std::string_view name = included_name(code);
    if (name.empty()) return false;
    if (reader_.include(name, where)) return true;
    // The host compiler and its MPI wrapper bring these, and know where they are.
    if (is_one_of(name, {"mpif.h", "omp_lib.h", "openacc_lib.h"})) return false;
    diagnostics_.report(msg::kIncludeNotFound, where, name);
    return true;
  }

  void start(const Line& line, const LineForm& form, std::size_t code) {
    kind_ = form.kind;
    comments_before_ += held_comments_;
    held_comments_.clear();
    as_written_ = !options_.fixed_form;
    indent_ = options_.fixed_form ? line.text.substr(form.begin, code - form.begin)
                                  : line.text.substr(0, skip_blanks(line.text));
    if (skip_digits(form.label) < form.label.size()) {
      diagnostics_.report(msg::kBadLabelField, shifted(line.where, skip_blanks(line.text)));
      throw AbandonFile{};
    }
    if (form.continuation) diagnostics_.report(msg::kNothingToContinue, shifted(line.where, form.begin - 1));
    if (!form.label.empty()) joined_.append_made(form.label + ' ', line.where);
  }

  /// Gives the position at which a continuation line carries on. `code` is its first character that is not blank.
  std::size_t resume(std::string_view text, const LineForm& form, std::size_t code) {
    for (std::string_view held = held_comments_; !held.empty(); held.remove_prefix(held.find('\n') + 1)) {
      add_comment(trim(held.substr(0, held.find('\n'))));
    }
    held_comments_.clear();
    const bool marked = !form.continuation && peek(text, code) == '&';
    if (marked) ++code;
    if (quote_ != '\0' || in_hollerith_) return form.continuation ? form.begin : code;
    const std::size_t next = skip_blanks(text, code);
    const bool separate = !marked || next > code;
    const std::string_view so_far = joined_.text();
    if (separate && !is_blank(peek(so_far, so_far.size() - 1))) joined_.append_made(" ", line_end_);
    return next;
  }

  /// Gives the position of the line's comment or its end, and copies the code up to its last C comment.
  std::size_t scan_code(std::string_view text, std::size_t& begin, Location where) {
    in_hollerith_ = false;
    bool c_comments = reader_.expands_macros();
    for (std::size_t at = begin; at < text.size(); ++at) {
      const char c = text[at];
      if (quote_ != '\0') {
        if (c == quote_) quote_ = '\0';
      } else if (is_quote(c)) {
        quote_ = c;
      } else if (c == '!') {
        return at;
      } else if (is_digit(c)) {
        const std::size_t end = hollerith_end(text.substr(begin), at - begin) + begin;
        in_hollerith_ = end > text.size();
        if (end > at) at = end - 1;
      } else if (c == '/' && peek(text, at + 1) == '*' && c_comments) {
        const std::size_t close = text.find("*/", at + 2);
        c_comments = close != kNowhere;
        if (!c_comments) continue;
        joined_.append_source(text.substr(begin, at - begin), shifted(where, begin));
        as_written_ = false;
        begin = close + 2;
        at = close + 1;
      }
    }
    return text.size();
  }

  void append_code(std::string_view text, std::size_t begin, Location where, std::size_t padding) {
    const std::size_t end = scan_code(text, begin, where);
    add_comment(trim_end(text.substr(end)));
    const std::string_view field = text.substr(begin, end - begin);
    std::string_view code = trim_end(field);
    const char last = peek(code, code.size() - 1);
    const bool spliced = last == '\\' && reader_.expands_macros();
    continued_ = spliced || (last == '&' && !options_.fixed_form);
    if (continued_) code.remove_suffix(1);
    if (spliced || code.empty()) as_written_ = false;
    line_end_ = shifted(where, begin + code.size());
    const bool padded = options_.fixed_form && !continued_ && (quote_ != '\0' || in_hollerith_);
    joined_.append_source(padded ? field : code, shifted(where, begin));
    if (padded) joined_.append_made(std::string(padding, ' '), line_end_);
  }

  /// Moves what has been joined so far to `expanded_`, with the macros as they are now.
  void expand_joined() {
    if (!reader_.expands_macros()) {
      expanded_.append_part(joined_, 0, joined_.text().size());
    } else if (macros_.expand(joined_, expanded_)) {
      as_written_ = false;
    }
    joined_.clear();
  }

  /// Ends the logical line, if one is open.
  void finish() {
    if (kind_ == LineKind::Comment) return;
    if (continued_) diagnostics_.report(msg::kMissingContinuation, line_end_);
    expand_joined();
    const std::size_t before = result_.statements.size();
    const std::string_view text = expanded_.text();
    std::size_t begin = 0;
    if (kind_ == LineKind::Code && text.find(';') != kNowhere) {
      for (std::size_t at = 0; at < text.size(); at = step_over(text, at)) {
        if (text[at] != ';') continue;
        as_written_ = false;
        add_labelled(std::exchange(begin, at + 1), at);
      }
    }
    add_labelled(begin, text.size());

    if (result_.statements.size() > before) {
      result_.statements[before].comments_before = std::exchange(comments_before_, {});
      result_.statements.back().comment = comment_;
      if (as_written_) result_.statements.back().verbatim = verbatim_;
    } else if (!comment_.empty()) {
      comments_before_ += indent_ + comment_ + '\n';
    }
    kind_ = LineKind::Comment;
    continued_ = false;
    quote_ = '\0';
    expanded_.clear();
    comment_.clear();
    verbatim_.clear();
  }

  void add_labelled(std::size_t begin, std::size_t end) {
    constexpr std::size_t kLargestLabel = 99999;
    const std::string_view text = expanded_.text().substr(0, end);
    begin = skip_blanks(text, begin);
    if (begin == end) return;
    const std::size_t digits = kind_ == LineKind::Code ? skip_digits(text, begin) : begin;
    const std::size_t label = small_number(text.substr(begin, digits - begin));
    const std::size_t code = skip_blanks(text, digits);
    if (digits > begin && (label == 0 || label > kLargestLabel || code == end)) {
      diagnostics_.report(msg::kBadLabel, expanded_.locate(begin));
      return;
    }
    if (result_.statements.size() == kMaxStatements)
      reader_.refuse_size(expanded_.locate(begin), kMaxStatements, "statements");
    Statement& statement = result_.statements.emplace_back();
    statement.label = static_cast<int>(label);
    if (label != 0 && is_format(text.substr(code))) statement.kind = StatementKind::Format;
    if (options_.fixed_form && kind_ == LineKind::Code && statement.kind != StatementKind::Format) {
      const MappedText respaced = respace_fixed_form(expanded_, code, end);
      fill(statement, respaced, 0, respaced.text().size());
    } else {
      fill(statement, expanded_, code, end);
    }
  }

  void fill(Statement& statement, const MappedText& origin, std::size_t begin, std::size_t end) {
    statement.text = trim_end(origin.text().substr(begin, end - begin));
    statement.folded = lower_case(statement.text);
    statement.where = origin.locate(begin);
    statement.indent = indent_;
    if (kind_ == LineKind::OpenMp) statement.kind = StatementKind::OpenMp;
    if (statement.kind == StatementKind::Format) {
      const Span keyword{0, static_cast<std::uint32_t>(skip_name(statement.text))};
      statement.tokens.push_back({TokenKind::Name, keyword, statement.where});
    } else if (tokenize(statement, origin, begin, kMaxTokens - tokens_, diagnostics_)) {
      statement.kind = kind_of(statement);
      if (statement.kind == StatementKind::Declaration && drop_stray_comma(statement)) as_written_ = false;
    }
    tokens_ += statement.tokens.size();
    if (tokens_ > kMaxTokens) reader_.refuse_size(statement.where, kMaxTokens, "tokens");
  }

  StatementKind kind_of(Statement& statement) {
    const Words words(statement);
    switch (kind_) {
      case LineKind::OpenMp: return StatementKind::OpenMp;
      case LineKind::OpenAcc: return StatementKind::OpenAcc;
      case LineKind::Compiler: return words[0] == "ignore_tkr" ? StatementKind::IgnoreTkr : StatementKind::Unroll;
      case LineKind::Cuf:
        if (words[0] == "kernel" && words[1] == "do") return StatementKind::KernelLoop;
        diagnostics_.report(msg::kUnknownCufDirective, statement.where);
        return StatementKind::Other;
      default:
        const bool named = words.is_name(0) && words[1] == ":" && words.is_name(2);
        if (named) statement.construct_name = words[0];
        return classify(statement, named ? 2 : 0).kind;
    }
  }

  const PrescanOptions& options_;
  Diagnostics& diagnostics_;
  Macros macros_;
  LineReader reader_;
  Prescanned result_;
  std::size_t tokens_ = 0;
  std::string comments_before_;
  std::string held_comments_;  ///< Comment lines since the last code, which a continuation line may yet claim.

  // The logical line being joined.
  LineKind kind_ = LineKind::Comment;  ///< Comment when there is none.
  MappedText expanded_;
  MappedText joined_;  ///< What follows `expanded_`, with its macros not yet expanded.
  Location line_end_;
  bool continued_ = false;
  char quote_ = '\0';  ///< Of the string that is still open.
  bool in_hollerith_ = false;
  std::string indent_;
  std::string comment_;
  std::string verbatim_;
  bool as_written_ = true;
};

}  // namespace

Prescanned prescan(SourceSet& sources, std::uint32_t file, const PrescanOptions& options, Diagnostics& diagnostics) {
  return Prescanner(sources, options, diagnostics).run(file, sources.text(file));
}

}  // namespace cuf2cu::syntax

// Sends any plain struct, field by field, so that a new device operation needs no code here.
#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "remote/link.h"

namespace halognn {

// An array that the sender only views, and the receiver holds.
template <class T>
struct Payload {
  std::span<const T> sent;
  std::vector<T> received;
};

namespace codec {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

struct AnyField {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor): it stands in for any field.
};

template <class Struct, class... Fields>
constexpr int field_count() {
  if constexpr (requires { Struct{Fields{}..., AnyField{}}; }) {
    return field_count<Struct, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

template <class Struct>
auto fields_of(Struct& value) {
  constexpr int count = field_count<std::remove_const_t<Struct>>();
  static_assert(count <= 6, "group some of the fields in a struct of their own");
  if constexpr (count == 1) {
    auto& [a] = value;
    return std::tie(a);
  } else if constexpr (count == 2) {
    auto& [a, b] = value;
    return std::tie(a, b);
  } else if constexpr (count == 3) {
    auto& [a, b, c] = value;
    return std::tie(a, b, c);
  } else if constexpr (count == 4) {
    auto& [a, b, c, d] = value;
    return std::tie(a, b, c, d);
  } else if constexpr (count == 5) {
    auto& [a, b, c, d, e] = value;
    return std::tie(a, b, c, d, e);
  } else {
    auto& [a, b, c, d, e, f] = value;
    return std::tie(a, b, c, d, e, f);
  }
}

template <class Variant, std::size_t... Indices>
void choose_alternative(Variant& variant, std::size_t index,
                        std::index_sequence<Indices...> /*all*/) {
  ((index == Indices ? void(variant.template emplace<Indices>()) : void()), ...);
}

}  // namespace codec

// Arrays hold values without pointers, and both ends are the same build.
template <class T>
void encode(Link& link, const T& value) {
  using codec::is_a;
  if constexpr (is_a<T, std::vector> || is_a<T, std::basic_string>) {
    encode(link, Payload<typename T::value_type>{value});
  } else if constexpr (is_a<T, Payload>) {
    encode(link, value.sent.size());
    link.write(std::as_bytes(value.sent));
  } else if constexpr (is_a<T, std::variant>) {
    encode(link, value.index());
    std::visit([&](const auto& alternative) { encode(link, alternative); }, value);
  } else if constexpr (is_a<T, std::shared_ptr>) {
    encode(link, value != nullptr);
    if (value) encode(link, *value);
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    link.write(std::as_bytes(std::span(&value, 1)));
  } else {
    std::apply([&](const auto&... fields) { (encode(link, fields), ...); },
               codec::fields_of(value));
  }
}

template <class T>
T decoded(Link& link);

template <class T>
void decode(Link& link, T& value) {
  using codec::is_a;
  if constexpr (is_a<T, std::vector> || is_a<T, std::basic_string>) {
    static_assert(std::is_trivially_copyable_v<typename T::value_type>);
    value.resize(decoded<std::size_t>(link));
    link.read(std::as_writable_bytes(std::span(value)));
  } else if constexpr (is_a<T, Payload>) {
    decode(link, value.received);
  } else if constexpr (is_a<T, std::variant>) {
    codec::choose_alternative(value, decoded<std::size_t>(link),
                              std::make_index_sequence<std::variant_size_v<T>>());
    std::visit([&](auto& alternative) { decode(link, alternative); }, value);
  } else if constexpr (is_a<T, std::shared_ptr>) {
    using Pointee = std::remove_const_t<typename T::element_type>;
    if (decoded<bool>(link)) value = std::make_shared<Pointee>(decoded<Pointee>(link));
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    link.read(std::as_writable_bytes(std::span(&value, 1)));
  } else {
    std::apply([&](auto&... fields) { (decode(link, fields), ...); }, codec::fields_of(value));
  }
}

template <class T>
T decoded(Link& link) {
  T value{};
  decode(link, value);
  return value;
}

}  // namespace halognn

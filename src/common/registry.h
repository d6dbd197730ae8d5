// Lets a policy be one file that names itself, so that nothing central lists the choices.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>

namespace warpsim {

using PolicyFactory = void* (*)();

// Raise the number when an interface in timing/policies.h changes, so that older plugins are refused.
inline namespace policies_2 {
[[gnu::visibility("default")]] void add_policy(const std::type_info& interface, const std::string& name,
                                               PolicyFactory factory);
}

PolicyFactory find_policy(const std::type_info& interface, const std::string& name, std::string_view key);

// Opens shared libraries, whose policies register themselves as they load.
void load_plugins(std::span<const std::string> paths);

template <typename Interface>
class Registry {
public:
    // Returns a value, so that a file can register at start-up: `const bool kAdded = ...`.
    template <typename Implementation>
    static bool add(const std::string& name) {
        add_policy(typeid(Interface), name,
                   []() -> void* { return static_cast<Interface*>(new Implementation); });
        return true;
    }

    // `key` is the config key that chose the name.
    static std::unique_ptr<Interface> make(const std::string& name, std::string_view key) {
        return std::unique_ptr<Interface>(
            static_cast<Interface*>(find_policy(typeid(Interface), name, key)()));
    }
};

}  // namespace warpsim

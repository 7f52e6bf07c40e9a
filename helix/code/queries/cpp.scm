; These come on top of c.scm.
(class_specifier name: (type_identifier) @name body: (_))
(namespace_definition name: (namespace_identifier) @name)
(alias_declaration name: (_) @name)
(function_declarator declarator: (field_identifier) @name)
(function_declarator declarator: (qualified_identifier name: (identifier) @name))
(function_declarator
  declarator: (qualified_identifier name: (qualified_identifier name: (identifier) @name)))

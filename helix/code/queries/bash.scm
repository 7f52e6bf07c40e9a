(function_definition name: (word) @name)
(program (variable_assignment name: (variable_name) @constant))

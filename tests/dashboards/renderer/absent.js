// Stands in for packages that the libraries import and a dashboard never calls.
module.exports = {};

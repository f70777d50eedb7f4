-- The sample shop of docker-compose.yml. The files under http/ make their own tables in it.
SET NAMES utf8mb4;
CREATE DATABASE shop;
GRANT ALL ON shop.* TO zipper;
GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO zipper;

CREATE TABLE shop.users (id int PRIMARY KEY, name varchar(32), city varchar(32), tier varchar(8));
CREATE TABLE shop.orders (
  id int PRIMARY KEY, user_id int, amount decimal(12,2), FOREIGN KEY (user_id) REFERENCES shop.users (id) ON DELETE CASCADE
);
INSERT INTO shop.users VALUES (1003, '张三', '北京', 'basic'), (1004, '李四', '上海', 'basic'), (1005, '王五', '广州', 'silver');
INSERT INTO shop.orders VALUES (1, 1003, 19.90), (2, 1004, 250.00), (3, 1004, 8.50);
